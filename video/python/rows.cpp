#include "python/rows.h"

#include <optional>
#include <utility>

#include "python/arguments.h"

namespace surereel::python {
namespace {

/// `feed` is a weak reference. The GIL must be held.
py::object ask_feed(const Held& feed, const char* method,
                    const py::tuple& arguments = py::tuple()) {
  try {
    return call_python(call_python(feed.get()).attr(method), arguments);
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

std::vector<Crop> crops_from(py::handle value, std::string_view name) {
  const bool several = py::isinstance<py::list>(value) && py::len(value) > 0 &&
                       py::isinstance<py::list>(*value.begin());
  return several ? list_from<crop_from>(value, name) : std::vector{crop_from(value, name)};
}

/// From a list of (name, source, fields, label).
Row row_from(py::handle clips, std::string_view /*name*/) {
  Row row;
  for (const py::handle item : clips) {
    const auto parts = py::reinterpret_borrow<py::tuple>(item);
    Clip clip = clip_from(parts[1].cast<const Source&>(), parts[2]);
    clip.label = hold(parts[3]);
    row.emplace_back(parts[0].cast<std::string>(), std::move(clip));
  }
  return row;
}

/// The Feed's `next` gives a tuple of one item, or of none at the end.
template <auto Read>
auto fed_sequence(const Held& feed, std::string_view name) {
  using Item = decltype(Read(py::handle(), name));
  auto next = [feed, name]() -> std::optional<Item> {
    const WithGil gil;
    const py::tuple item = ask_feed(feed, "next");
    if (item.empty()) return std::nullopt;
    return Read(item[0], name);
  };
  const auto size = [feed] {
    const WithGil gil;
    return ask_feed(feed, "size").cast<std::int64_t>();
  };
  const auto start = [feed, next](std::int64_t epoch) {
    const WithGil gil;
    ask_feed(feed, "start", py::make_tuple(epoch));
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
          .size = unless_none(extent_from, fields[5], "size").value_or(Extent()),
          .crop = unless_none(crops_from, fields[6], "crop").value_or(std::vector<Crop>())};
}

detail::loader::Rows rows_from(py::handle feed, ClipOptions& clips) {
  const Held weak = hold(py::weakref(feed));
  const auto get = [weak](std::int64_t number) {
    const WithGil gil;
    return row_from(ask_feed(weak, "row", py::make_tuple(number)), "");
  };
  detail::loader::Rows rows{.count = feed.attr("count").cast<std::int64_t>(),
                            .get = get,
                            .listed = feed.attr("listed").cast<bool>()};
  clips.rank = int_from(feed.attr("rank"), "rank");
  clips.world_size = int_from(feed.attr("world_size"), "world_size");
  const auto order = feed.attr("kind").cast<std::string>();
  if (order == "stream") {
    rows.stream = fed_sequence<row_from>(weak, "");
  } else if (order == "sampler") {
    clips.sampler = fed_sequence<integer_from>(weak, "a sampler's item");
  } else if (order == "batch_sampler") {
    clips.batch_sampler = fed_sequence<list_from<integer_from>>(weak, "a batch_sampler's item");
  }
  if (!feed.attr("drop_item").is_none()) {
    rows.drop_item = [weak] {
      const WithGil gil;
      ask_feed(weak, "drop_item");
    };
  }
  return rows;
}

}  // namespace surereel::python
