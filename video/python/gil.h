#pragma once

// The one place that takes or drops the GIL. pybind11's guards abort the process when a daemon
// thread meets the interpreter's shutdown, so they are not used.
//
// Note: free-threaded Python
//
// There "holding the GIL" means being attached to the interpreter, which keeps no other thread out.
// A thread must still detach to wait, or the cycle collector and a fork would wait for it. Two
// threads may be in one bound method of one object at once, and a third may be changing the list
// that was passed to them.
//
// Invariant: the binding has no state that the GIL guards. A bound object is immutable or locks for
// itself, and the lists and dicts that the binding walks are copies that the package made
// (`plain`).

#include <pybind11/pybind11.h>

#include <exception>
#include <memory>
#include <utility>

#include "loader/may_block_loaders.h"
#include "surereel/stop.h"

namespace surereel::python {

namespace py = pybind11;

/// Drops the GIL for a scope. Every wait belongs in one.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();
};

template <class Work>
auto without_gil(Work&& work) {
  const WithoutGil dropped;
  return std::forward<Work>(work)();
}

/// Holds the GIL for a scope, on any thread. On a native thread during shutdown it throws
/// CancelledError instead.
class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil();

 private:
  /// Python may close a loader's iterator here, while that loader waits for the same file object.
  detail::loader::MayBlockLoaders callback_;
  bool resumed_;
  PyGILState_STATE ensured_ = PyGILState_UNLOCKED;
};

/// A reference that any thread may drop at any time. It is released later, on a Python thread.
using Held = std::shared_ptr<PyObject>;
[[nodiscard]] Held hold(py::object object);

/// A Python exception on its way through C++, which raises it again as itself.
class PythonException : public std::exception {
 public:
  /// Takes the exception that is being raised.
  PythonException();
  void restore() const;
  /// Whether it is an Exception, which KeyboardInterrupt is not. It needs the GIL.
  [[nodiscard]] bool is_error() const;
  [[nodiscard]] const char* what() const noexcept override { return "a Python exception"; }

 private:
  Held exception_;
};

/// Calls Python code, with the GIL held. What that raises is thrown as PythonException.
py::object call_python(py::handle function, const py::tuple& arguments = py::tuple());

/// Lets Ctrl-C end a call.
[[nodiscard]] const Stop& interruptible();

/// Holds a bound object whose destructor may wait for threads or drop a `Held`.
struct DeleteWithoutGil {
  template <class T>
  void operator()(T* object) const {
    const WithoutGil dropped;
    delete object;
  }
};
template <class T>
using Holder = std::unique_ptr<T, DeleteWithoutGil>;

/// Keeps native threads out of the interpreter once it starts to exit.
void watch_for_exit();

}  // namespace surereel::python
