#include "python/errors.h"

#include <stdexcept>

#include "base/printable.h"
#include "python/bindings.h"

namespace surereel::python {
namespace {

using detail::printable;

/// Never released, since errors are raised during shutdown too.
py::handle errors_module;

void raise_in_python(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const PythonException& exception) {
    exception.restore();
  } catch (const Error& error) {
    const py::object exception = exception_for(error);
    py::set_error(py::type::handle_of(exception), exception);
  } catch (const UnsafeBuildError& error) {
    py::set_error(errors_module.attr("UnsafeBuildError"), error.what());
  } catch (const MisfitError& error) {
    const py::object type = errors_module.attr("MisfitError");
    py::set_error(type, call_python(errors_module.attr("about"),
                                    py::make_tuple(type, error.what(), py::bytes(error.source()))));
  } catch (const std::invalid_argument& error) {
    py::set_error(PyExc_ValueError, printable(error.what()).c_str());
  } catch (const std::out_of_range& error) {
    py::set_error(PyExc_IndexError, printable(error.what()).c_str());
  }
}

}  // namespace

py::object exception_for(const Error& error) {
  const auto* read_error = dynamic_cast<const ReadError*>(&error);
  return call_python(errors_module.attr("from_native"),
                     py::make_tuple(static_cast<int>(error.code()), printable(error.what()),
                                    py::bytes(error.source()),
                                    read_error != nullptr ? read_error->error_number() : 0));
}

py::object exception_for(const std::exception_ptr& thrown) {
  try {
    raise_in_python(thrown);
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    py::set_error(PyExc_RuntimeError, printable(error.what()).c_str());
  }
  return py::error_already_set().value();
}

void warn_in_python(const Warning& warning) {
  const WithGil gil;
  call_python(errors_module.attr("warn"), py::make_tuple(printable(warning.message)));
}

void bind_errors() {
  errors_module = py::module_::import("surereel._errors").release();
  py::register_local_exception_translator(
      [](std::exception_ptr thrown) { raise_in_python(thrown); });
}

}  // namespace surereel::python
