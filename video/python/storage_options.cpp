#include "python/storage_options.h"

#include <fmt/core.h>

#include "api/storage_option.h"
#include "python/arguments.h"

namespace surereel::python {
namespace {

py::dict storage_dict_from(py::handle given, const char* name) {
  if (!py::isinstance<py::dict>(given))
    throw py::type_error(fmt::format("{} must be a dict", name));
  return py::reinterpret_borrow<py::dict>(given);
}

std::string storage_word_from(py::handle given, const std::string& name) {
  if (!py::isinstance<py::str>(given) && !py::isinstance<py::int_>(given)) {
    throw py::type_error(fmt::format("{} in storage_options cannot be of type {}", name,
                                     Py_TYPE(given.ptr())->tp_name));
  }
  return text_from(py::str(given), name, "text");
}

CredentialsFunction credentials_function_from(py::handle function) {
  if (PyCallable_Check(function.ptr()) == 0) {
    throw py::type_error("credentials in storage_options must be a function that gives a dict");
  }
  const Held held = hold(py::reinterpret_borrow<py::object>(function));
  const Held ask = hold(py::module_::import("surereel._s3").attr("ask_for_credentials"));
  return {[held, ask] {
            const WithGil gil;
            const py::tuple answer = call_python(ask.get(), py::make_tuple(py::handle(held.get())));
            return Credentials{answer[0].cast<std::string>(), answer[1].cast<std::string>(),
                               answer[2].cast<std::string>()};
          },
          function.ptr()};
}

}  // namespace

StorageOptions storage_options_from(py::handle value) {
  StorageOptions options;
  for (const auto [given_key, item] : storage_dict_from(value, "storage_options")) {
    const std::string key = storage_word_from(given_key, "a key");
    if (item.is_none()) continue;
    if (key == "credentials") {
      options.credentials = credentials_function_from(item);
    } else if (key == "headers") {
      for (const auto [name, text] : storage_dict_from(item, "headers in storage_options")) {
        options.headers[storage_word_from(name, "a header")] = storage_word_from(text, "a header");
      }
    } else if (key == "cert" && py::isinstance<py::list>(item)) {
      for (const py::handle path : item) {
        detail::set_storage_option(options, key, storage_word_from(path, key));
      }
    } else {
      detail::set_storage_option(options, key, storage_word_from(item, key));
    }
  }
  return options;
}

}  // namespace surereel::python
