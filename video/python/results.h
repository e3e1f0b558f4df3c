#pragma once

// Results as builtin values and numpy arrays, from which the package makes its own types.

#include <vector>

#include "python/gil.h"
#include "surereel/frame.h"
#include "surereel/info.h"

namespace surereel::python {

/// One Tensor, or a tuple of them for planes.
[[nodiscard]] py::object pixels_of(Tensor data, std::vector<Tensor> planes);

[[nodiscard]] py::object array_of(const std::vector<double>& values);
[[nodiscard]] py::object array_of(const std::vector<std::int64_t>& values);
[[nodiscard]] py::object array_of(const std::vector<bool>& values);

/// (pixels, pts, duration, index, damaged)
[[nodiscard]] py::tuple fields_of(Frames frames);
[[nodiscard]] py::list fields_of(const std::vector<StreamInfo>& streams);
[[nodiscard]] py::dict fields_of(const Info& info);
[[nodiscard]] py::dict fields_of(const Stats& stats);

}  // namespace surereel::python
