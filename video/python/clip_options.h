#pragma once

#include <cstdint>
#include <string_view>

#include "python/gil.h"
#include "surereel/clip_options.h"

// A loader's own arguments, by the names in its table.
namespace surereel::python {

[[nodiscard]] ClipOptions clip_options_from(const py::dict& given);
[[nodiscard]] py::tuple clip_option_names();
/// Any integer, of which the low 64 bits count.
[[nodiscard]] std::uint64_t seed_from(py::handle value, std::string_view name);

}  // namespace surereel::python
