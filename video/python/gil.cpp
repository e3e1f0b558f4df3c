#include "python/gil.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "base/per_process.h"
#include "surereel/error.h"

namespace surereel::python {
namespace {

/// Set while this thread is inside a WithoutGil.
thread_local PyThreadState* suspended = nullptr;

struct Dropped {
  PyObject* object;
  Dropped* next;
};
constinit std::atomic<Dropped*> dropped_references{nullptr};

struct ExitGate {
  std::atomic<bool> closed{false};
  std::atomic<int> entering{0};
};

/// Runs a function of Python's that may take the GIL. During shutdown Python ends such a thread
/// with pthread_exit, whose unwinding C++ frames do not survive, so the thread sleeps instead.
template <class Function>
[[gnu::noinline]] void or_sleep_at_exit(Function function) {
  struct Sleeper {
    bool returned = false;
    ~Sleeper() {
      while (!returned) pause();
    }
  } sleeper;
  function();
  sleeper.returned = true;
}

void resume() {
  or_sleep_at_exit([] { PyEval_RestoreThread(std::exchange(suspended, nullptr)); });
}

void release_dropped_references() {
  if (dropped_references.load(std::memory_order_relaxed) == nullptr) return;
  const py::error_scope in_flight;
  for (Dropped* entry = dropped_references.exchange(nullptr); entry != nullptr;) {
    const std::unique_ptr<Dropped> owned(std::exchange(entry, entry->next));
    or_sleep_at_exit([&] { Py_DECREF(owned->object); });
  }
}

}  // namespace

WithoutGil::WithoutGil() { suspended = PyEval_SaveThread(); }

WithoutGil::~WithoutGil() {
  resume();
  release_dropped_references();
}

WithGil::WithGil() : resumed_(suspended != nullptr) {
  if (resumed_) {
    resume();
    return;
  }
  auto& gate = detail::process_wide<ExitGate>();
  ++gate.entering;
  const bool closed = gate.closed;
  if (!closed) or_sleep_at_exit([&] { ensured_ = PyGILState_Ensure(); });
  --gate.entering;
  if (closed) throw CancelledError("", "Python is exiting");
}

WithGil::~WithGil() {
  if (resumed_) {
    suspended = PyEval_SaveThread();
  } else {
    or_sleep_at_exit([&] { PyGILState_Release(ensured_); });
  }
}

Held hold(py::object object) {
  // The entry is made now, so that dropping allocates nothing.
  auto* entry = new Dropped{object.release().ptr(), nullptr};
  return {entry->object, [entry](PyObject* /*object*/) {
            while (!dropped_references.compare_exchange_weak(entry->next, entry)) {
            }
          }};
}

PythonException::PythonException() {
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  if (traceback != nullptr) PyException_SetTraceback(value, traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  exception_ = hold(py::reinterpret_steal<py::object>(value));
}

void PythonException::restore() const {
  PyErr_SetObject(PyExceptionInstance_Class(exception_.get()), exception_.get());
}

bool PythonException::is_error() const {
  return PyErr_GivenExceptionMatches(exception_.get(), PyExc_Exception) != 0;
}

py::object call_python(py::handle function, const py::tuple& arguments) {
  PyObject* result = nullptr;
  or_sleep_at_exit([&] { result = PyObject_CallObject(function.ptr(), arguments.ptr()); });
  if (result == nullptr) throw PythonException();
  return py::reinterpret_steal<py::object>(result);
}

const Stop& interruptible() {
  static const Stop* const stop = new Stop{.poll = [] {
    // Only the main thread runs signal handlers. glibc 2.28 has no gettid().
    if (syscall(SYS_gettid) != getpid()) return;
    const WithGil gil;
    if (PyErr_CheckSignals() != 0) throw PythonException();
  }};
  return *stop;
}

void watch_for_exit() {
  py::module_::import("atexit").attr("register")(py::cpp_function([] {
    auto& gate = detail::process_wide<ExitGate>();
    gate.closed = true;
    const WithoutGil dropped;
    while (gate.entering > 0) std::this_thread::yield();
  }));
}

}  // namespace surereel::python
