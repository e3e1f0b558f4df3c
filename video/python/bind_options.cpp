#include <fmt/core.h>

#include <vector>

#include "api/option_table.h"
#include "os/threads.h"
#include "python/arguments.h"
#include "python/bindings.h"
#include "python/errors.h"
#include "python/storage_options.h"

namespace surereel::python {
namespace {

using Name = std::string_view;

std::vector<float> floats_from(py::handle value, Name name) {
  if (!py::isinstance<py::list>(value)) return {static_cast<float>(number_from(value, name))};
  std::vector<float> numbers;
  for (const py::handle item : value)
    numbers.push_back(static_cast<float>(number_from(item, name)));
  if (numbers.empty()) throw py::value_error(fmt::format("{} must not be empty", name));
  return numbers;
}

/// Sets a field from a value, by the field's type.
struct ReaderFieldSetter {
  py::handle value;
  Name name;

  void operator()(const detail::OptionChoice& field) const {
    field.choose(choice_from(value, name, field.words));
  }
  void operator()(bool* field) const { *field = flag_from(value, name); }
  void operator()(std::optional<bool>* field) const { *field = flag_from(value, name); }
  void operator()(int* field) const { *field = int_from(value, name); }
  void operator()(std::optional<int>* field) const { *field = int_from(value, name); }
  void operator()(std::int64_t* field) const { *field = integer_from(value, name); }
  void operator()(std::optional<Seconds>* field) const { field->emplace(number_from(value, name)); }
  void operator()(std::string* field) const { *field = text_from(value, name, "a string"); }
  void operator()(std::optional<Crop>* field) const { *field = crop_from(value, name); }
  void operator()(StorageOptions* field) const { *field = storage_options_from(value); }
  void operator()(Extent* field) const { *field = extent_from(value, name); }
  void operator()(std::vector<float>* field) const { *field = floats_from(value, name); }
  void operator()(std::optional<std::filesystem::path>* field) const {
    *field = text_from(value, name, "a path");
  }
  void operator()(std::map<std::string, std::string>* field) const {
    *field = ffmpeg_options_from(value, name);
  }
};

Options options_from(const py::dict& given) {
  Options options{.on_warning = warn_in_python};
  std::vector table = detail::reading_option_table(options);
  std::ranges::move(detail::picture_option_table(options.picture), std::back_inserter(table));
  for (const auto [key, value] : given) {
    const auto name = key.cast<std::string>();
    const auto option = std::ranges::find(table, name, &detail::ReaderOption::name);
    if (option == table.end()) {
      if (name == "device") {
        throw py::type_error(
            "there is no option 'device', since decoding is on the CPU; move the result with "
            ".to(device)");
      }
      std::string known;
      for (const auto& each : table) known += fmt::format("{}, ", each.name);
      throw py::type_error(fmt::format("there is no option '{}'; there are {}output", name, known));
    }
    if (!value.is_none()) std::visit(ReaderFieldSetter{value, name}, option->field);
  }
  return options;
}

}  // namespace

void bind_options(py::module_& module) {
  py::class_<Options>(module, "Options", py::module_local()).def(py::init(&options_from));
  module.def("cap_thread_budget", &detail::cap_thread_budget);
}

}  // namespace surereel::python
