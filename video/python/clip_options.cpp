#include "python/clip_options.h"

#include <fmt/core.h>

#include "loader/clip_option_table.h"
#include "python/arguments.h"

namespace surereel::python {
namespace {

std::pair<double, double> range_from(py::handle value, std::string_view name) {
  if (!py::isinstance<py::list>(value) || py::len(value) != 2) {
    throw_wrong_type(value, name, "(least, most)");
  }
  const auto list = py::reinterpret_borrow<py::list>(value);
  return {number_from(list[0], name), number_from(list[1], name)};
}

ClipAudio audio_from(py::handle value, std::string_view name) {
  constexpr std::string_view kWanted = "a dict of sample_rate and channels";
  if (!py::isinstance<py::dict>(value)) throw_wrong_type(value, name, kWanted);
  if (py::len(value) != 2 || !value.contains("sample_rate") || !value.contains("channels")) {
    throw py::value_error(fmt::format("{} must be {}", name, kWanted));
  }
  return {int_from(value["sample_rate"], "sample_rate"), int_from(value["channels"], "channels")};
}

/// Sets a field from a value, by the field's type.
struct ClipFieldSetter {
  py::object value;
  std::string_view name;

  void operator()(const detail::OptionChoice& field) const {
    field.choose(choice_from(value, name, field.words));
  }
  void operator()(bool* field) const { *field = flag_from(value, name); }
  void operator()(int* field) const { *field = int_from(value, name); }
  void operator()(std::int64_t* field) const { *field = integer_from(value, name); }
  void operator()(std::uint64_t* field) const { *field = seed_from(value, name); }
  void operator()(double* field) const { *field = number_from(value, name); }
  void operator()(std::pair<double, double>* field) const { *field = range_from(value, name); }
  void operator()(std::optional<double>* field) const {
    *field = unless_none(number_from, value, name);
  }
  void operator()(std::optional<ClipAudio>* field) const {
    *field = unless_none(audio_from, value, name);
  }
};

}  // namespace

std::uint64_t seed_from(py::handle value, std::string_view name) {
  static_cast<void>(integer_from(value, name));
  return PyLong_AsUnsignedLongLongMask(value.ptr());
}

ClipOptions clip_options_from(const py::dict& given) {
  ClipOptions clips;
  if (!given.attr("get")("random_resized_crop").is_none()) clips.random_resized_crop.emplace();
  for (const auto& [name, field] : detail::clip_option_table(clips)) {
    // A pickle lacks the options that came after it.
    const py::str key(name);
    if (given.contains(key)) std::visit(ClipFieldSetter{given[key], name}, field);
  }
  return clips;
}

py::tuple clip_option_names() {
  ClipOptions clips{.random_resized_crop = RandomResizedCrop()};
  py::list names;
  for (const auto& option : detail::clip_option_table(clips)) names.append(option.name);
  return {names};
}

}  // namespace surereel::python
