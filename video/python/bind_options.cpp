#include <fmt/core.h>

#include <array>
#include <vector>

#include "os/threads.h"
#include "python/arguments.h"
#include "python/bindings.h"
#include "python/errors.h"

namespace surereel::python {
namespace {

using Name = std::string_view;

/// The package has made every sequence a list.
template <std::size_t Count>
std::array<int, Count> ints_from(py::handle value, Name name, Name wanted) {
  if (!py::isinstance<py::list>(value)) throw_wrong_type(value, name, wanted);
  const auto list = py::reinterpret_borrow<py::list>(value);
  if (list.size() != Count) {
    throw py::value_error(fmt::format("{} must be {}, not {} numbers", name, wanted, list.size()));
  }
  std::array<int, Count> numbers{};
  for (std::size_t i = 0; i < Count; ++i) numbers[i] = int_from(list[i], name);
  return numbers;
}

Extent extent_from(py::handle value, Name name) {
  if (py::isinstance<py::int_>(value)) return int_from(value, name);
  if (py::isinstance<py::list>(value) && py::len(value) == 1)
    return ints_from<1>(value, name, "")[0];
  const auto [height, width] = ints_from<2>(value, name, "an integer or (height, width)");
  return Size{height, width};
}

Crop crop_from(py::handle value, Name name) {
  const auto [top, left, height, width] = ints_from<4>(value, name, "(top, left, height, width)");
  return {top, left, height, width};
}

std::vector<float> floats_from(py::handle value, Name name) {
  if (!py::isinstance<py::list>(value)) return {static_cast<float>(number_from(value, name))};
  std::vector<float> numbers;
  for (const py::handle item : value)
    numbers.push_back(static_cast<float>(number_from(item, name)));
  if (numbers.empty()) throw py::value_error(fmt::format("{} must not be empty", name));
  return numbers;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPTION(name, field, read)                                                                \
  {                                                                                              \
    name, [](Options& options, py::handle value, Name key) { options.field = read(value, key); } \
  }
#define CHOICE(name, field, ...)                                                     \
  {                                                                                  \
    name, [](Options& options, py::handle value, Name key) {                         \
      options.field = enum_from<decltype(options.field)>(value, key, {__VA_ARGS__}); \
    }                                                                                \
  }
// NOLINTEND(bugprone-macro-parentheses)

std::string stream_from(py::handle value, Name name) { return text_from(value, name, "a string"); }
std::string path_from(py::handle value, Name name) { return text_from(value, name, "a path"); }
Seconds seconds_from(py::handle value, Name name) { return Seconds(number_from(value, name)); }

struct Setter {
  Name name;
  void (*set)(Options&, py::handle, Name);
};

constexpr auto kSetters = std::to_array<Setter>({
    OPTION("stream", stream, stream_from),
    OPTION("num_threads", num_threads, int_from),
    CHOICE("on_damage", on_damage, "warn", "raise"),
    OPTION("timeout", timeout, seconds_from),
    OPTION("pixel_limit", pixel_limit, integer_from),
    OPTION("byte_limit", byte_limit, integer_from),
    OPTION("follow_links", follow_links, flag_from),
    OPTION("ffmpeg_options", ffmpeg_options, ffmpeg_options_from),
    OPTION("index_cache", index_cache, path_from),
    OPTION("cache_bytes", cache_bytes, integer_from),
    OPTION("rotate", picture.rotate, flag_from),
    OPTION("crop", picture.crop, crop_from),
    OPTION("size", picture.size, extent_from),
    OPTION("max_size", picture.max_size, int_from),
    CHOICE("interpolation", picture.interpolation, "bilinear", "bicubic"),
    OPTION("center_crop", picture.center_crop, extent_from),
    OPTION("flip", picture.flip, flag_from),
    CHOICE("pixels", picture.pixels, "rgb", "bgr", "gray", "yuv"),
    OPTION("borrow", picture.borrow, flag_from),
    OPTION("tone_map", picture.tone_map, flag_from),
    OPTION("dtype", picture.dtype, dtype_from),
    OPTION("mean", picture.mean, floats_from),
    OPTION("std", picture.std, floats_from),
    CHOICE("layout", picture.layout, "CHW", "HWC"),
});
#undef OPTION
#undef CHOICE

Options options_from(const py::dict& given) {
  Options options{.on_warning = warn_in_python};
  for (const auto [key, value] : given) {
    const auto name = key.cast<std::string>();
    const auto* setter = std::ranges::find(kSetters, name, &Setter::name);
    if (setter == kSetters.end()) {
      std::string known;
      for (const Setter& each : kSetters) known += fmt::format("{}, ", each.name);
      throw py::type_error(fmt::format("there is no option '{}'; there are {}output", name, known));
    }
    if (!value.is_none()) setter->set(options, value, name);
  }
  return options;
}

}  // namespace

void bind_options(py::module_& module) {
  py::class_<Options>(module, "Options", py::module_local()).def(py::init(&options_from));
  module.def("cap_thread_budget", &detail::cap_thread_budget);
}

}  // namespace surereel::python
