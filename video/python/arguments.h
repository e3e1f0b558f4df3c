#pragma once

// Reads arguments that the package has reduced to builtin values. Each function throws a TypeError
// or a ValueError that names the argument; whether a value makes sense is for the library to say.

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "python/gil.h"
#include "surereel/picture.h"
#include "surereel/tensor.h"

namespace surereel::python {

[[nodiscard]] std::int64_t integer_from(py::handle value, std::string_view name);
[[nodiscard]] double number_from(py::handle value, std::string_view name);
[[nodiscard]] bool flag_from(py::handle value, std::string_view name);
[[nodiscard]] DType dtype_from(py::handle value, std::string_view name);
[[nodiscard]] Extent extent_from(py::handle value, std::string_view name);
[[nodiscard]] Crop crop_from(py::handle value, std::string_view name);

/// In the file system's encoding, so that any path survives.
[[nodiscard]] std::string text_from(py::handle value, std::string_view name,
                                    std::string_view wanted);
/// A dict of any values, as FFmpeg's command line would spell them.
[[nodiscard]] std::map<std::string, std::string> ffmpeg_options_from(py::handle value,
                                                                     std::string_view name);

/// Saturates, so that a huge value is refused as one.
[[nodiscard]] inline int int_from(py::handle value, std::string_view name) {
  using Limits = std::numeric_limits<int>;
  return static_cast<int>(
      std::clamp<std::int64_t>(integer_from(value, name), Limits::min(), Limits::max()));
}

/// Reads with one of the functions above, or gives nothing for None.
template <class Read>
auto unless_none(Read read, py::handle value, std::string_view name) {
  return value.is_none() ? std::nullopt : std::optional(read(value, name));
}

/// The place of a word among the choices.
[[nodiscard]] int choice_from(py::handle value, std::string_view name,
                              const std::vector<std::string_view>& choices);

/// The choices are in the enum's order.
template <class Enum>
[[nodiscard]] Enum enum_from(py::handle value, std::string_view name,
                             std::initializer_list<std::string_view> choices) {
  return static_cast<Enum>(choice_from(value, name, choices));
}

[[noreturn]] void throw_wrong_type(py::handle value, std::string_view name,
                                   std::string_view wanted);

}  // namespace surereel::python
