#include <fmt/core.h>

#include <vector>

#include "api/option_table.h"
#include "api/storage_option.h"
#include "os/threads.h"
#include "python/arguments.h"
#include "python/bindings.h"
#include "python/errors.h"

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

/// No message shows a value, since it may be a secret.
StorageOptions storage_options_from(py::handle value) {
  const auto dict_from = [](py::handle given, const char* name) {
    if (!py::isinstance<py::dict>(given))
      throw py::type_error(fmt::format("{} must be a dict", name));
    return py::reinterpret_borrow<py::dict>(given);
  };
  const auto word_from = [](py::handle given, const std::string& name) {
    if (!py::isinstance<py::str>(given) && !py::isinstance<py::int_>(given)) {
      throw py::type_error(fmt::format("{} in storage_options cannot be of type {}", name,
                                       Py_TYPE(given.ptr())->tp_name));
    }
    return text_from(py::str(given), name, "text");
  };
  StorageOptions options;
  for (const auto [given_key, item] : dict_from(value, "storage_options")) {
    const std::string key = word_from(given_key, "a key");
    if (item.is_none()) continue;
    if (key != "headers") {
      detail::set_storage_option(options, key, word_from(item, key));
      continue;
    }
    for (const auto [header, text] : dict_from(item, "headers in storage_options")) {
      options.headers[word_from(header, "a header")] = word_from(text, "a header");
    }
  }
  return options;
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
