#include "python/rows.h"

#include <optional>
#include <utility>

#include "python/arguments.h"

namespace surereel::python {
namespace {

thread_local PyObject* current_feed = nullptr;

/// The GIL must be held.
py::object ask_feed(const char* method, const py::tuple& arguments = py::tuple()) {
  try {
    return call_python(py::handle(current_feed).attr(method), arguments);
  } catch (const PythonException& exception) {
    if (exception.is_error()) throw;
    throw Interruption{exception};  // NOLINT(bugprone-std-exception-baseclass)
  }
}

/// Reads each item of a list.
template <auto Read>
auto list_from(py::handle values, std::string_view name) {
  if (!py::isinstance<py::list>(values)) throw_wrong_type(values, name, "a sequence of numbers");
  std::vector<decltype(Read(values, name))> items;
  for (const py::handle value : values) items.push_back(Read(value, name));
  return items;
}

/// From a list of (name, source, fields, label).
Row row_from(py::handle clips, std::string_view /*name*/) {
  Row row;
  for (const py::handle item : clips) {
    const auto parts = py::reinterpret_borrow<py::tuple>(item);
    Clip clip = clip_from(parts[1].cast<const Source&>(), parts[2]);
    clip.label = hold(parts[3]);
    row.emplace(parts[0].cast<std::string>(), std::move(clip));
  }
  return row;
}

/// The Feed's `next` gives a tuple of one item, or of none at the end.
template <auto Read>
auto fed_sequence(std::string_view name) {
  using Item = decltype(Read(py::handle(), name));
  const auto next = [name]() -> std::optional<Item> {
    const WithGil gil;
    const py::tuple item = ask_feed("next");
    if (item.empty()) return std::nullopt;
    return Read(item[0], name);
  };
  const auto size = [] {
    const WithGil gil;
    return ask_feed("size").cast<std::int64_t>();
  };
  const auto start = [next](std::int64_t /*epoch*/) {
    const WithGil gil;
    ask_feed("start");
    return next;
  };
  return Sequence<Item>{start, size};
}

}  // namespace

/// Names are read here, since making a Source of each of a million takes seconds.
SourceList source_list_from(const py::tuple& sources, const py::function& open_source) {
  SourceList list;
  const py::str fspath("__fspath__");
  for (const py::handle source : sources) {
    const bool is_text = py::isinstance<py::str>(source);
    if (!is_text && !py::hasattr(source, fspath)) {
      list.add(call_python(open_source, py::make_tuple(source)).cast<const Source&>());
      continue;
    }
    PyObject* encoded = nullptr;
    if (PyUnicode_FSConverter(source.ptr(), static_cast<void*>(&encoded)) == 0) {
      throw py::error_already_set();
    }
    const auto bytes = py::reinterpret_steal<py::bytes>(encoded);
    const std::string_view name = bytes;
    is_text ? list.add_text(name) : list.add_path(name);
  }
  return list;
}

Clip clip_from(Source source, const py::list& fields) {
  return {.source = std::move(source),
          .start = unless_none(number_from, fields[0], "start"),
          .stop = unless_none(number_from, fields[1], "stop"),
          .times = unless_none(list_from<number_from>, fields[2], "times"),
          .indices = unless_none(list_from<integer_from>, fields[3], "indices"),
          .frames = unless_none(int_from, fields[4], "frames"),
          .size = unless_none(extent_from, fields[5], "size").value_or(Extent())};
}

Feeding::Feeding(py::handle feed) : outer_(std::exchange(current_feed, feed.ptr())) {}
Feeding::~Feeding() { current_feed = outer_; }

Row fed_row(std::int64_t number) {
  const WithGil gil;
  return row_from(ask_feed("row", py::make_tuple(number)), "");
}

Sequence<Row> fed_stream() { return fed_sequence<row_from>(""); }

Sequence<std::int64_t> fed_sampler() { return fed_sequence<integer_from>("a sampler's item"); }

Sequence<std::vector<std::int64_t>> fed_batch_sampler() {
  return fed_sequence<list_from<integer_from>>("a batch_sampler's item");
}

}  // namespace surereel::python
