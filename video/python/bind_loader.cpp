#include <fmt/core.h>

#include "loader/clip_option_table.h"
#include "loader/may_block_loaders.h"
#include "python/arguments.h"
#include "python/bindings.h"
#include "python/errors.h"
#include "python/results.h"
#include "surereel/clip_loader.h"

namespace surereel::python {
namespace {

using py::literals::operator""_a;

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

std::pair<double, double> range_from(py::handle value, std::string_view name) {
  if (!py::isinstance<py::list>(value) || py::len(value) != 2) {
    throw_wrong_type(value, name, "(least, most)");
  }
  const auto list = py::reinterpret_borrow<py::list>(value);
  return {number_from(list[0], name), number_from(list[1], name)};
}

std::uint64_t seed_from(py::handle value, std::string_view name) {
  static_cast<void>(integer_from(value, name));
  return PyLong_AsUnsignedLongLongMask(value.ptr());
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
  void operator()(std::uint64_t* field) const { *field = seed_from(value, name); }
  void operator()(double* field) const { *field = number_from(value, name); }
  void operator()(std::pair<double, double>* field) const { *field = range_from(value, name); }
  void operator()(std::optional<double>* field) const {
    *field = unless_none(number_from, value, name);
  }
};

ClipOptions clip_options_from(const py::dict& given) {
  ClipOptions clips;
  if (!given["random_resized_crop"].is_none()) clips.random_resized_crop.emplace();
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

/// `allocate(bytes)` gives an object that owns the memory, and the memory's address.
Allocator allocator_from(const py::object& allocate) {
  if (allocate.is_none()) return {};
  return [allocate = hold(allocate)](std::size_t bytes) {
    const WithGil gil;
    const py::tuple given = call_python(allocate.get(), py::make_tuple(bytes));
    return std::shared_ptr<void>(hold(given[0]),
                                 reinterpret_cast<void*>(given[1].cast<std::uintptr_t>()));
  };
}

py::object next_batch(ClipLoader::Pass& pass) {
  std::optional<Batch> batch = without_gil([&] { return pass.next(interruptible()); });
  if (!batch) return py::none();
  std::vector<std::int64_t> crops;
  for (const Crop& crop : batch->crop) {
    crops.insert(crops.end(), {crop.top, crop.left, crop.height, crop.width});
  }
  const auto rows = [&](const auto& values) {
    return array_of(values).attr("reshape")(batch->size(), -1);
  };
  return py::make_tuple(pixels_of(std::move(batch->data), std::move(batch->planes)),
                        rows(batch->pts), rows(batch->duration), rows(batch->index),
                        rows(batch->damaged), array_of(batch->source), array_of(batch->valid),
                        array_of(batch->view), rows(crops), array_of(batch->flipped));
}

py::dict loader_state(const ClipLoader& loader) {
  const LoaderState state = loader.state();
  return py::dict("version"_a = state.version, "seed"_a = state.seed, "epoch"_a = state.epoch,
                  "step"_a = state.step, "schedule"_a = state.schedule);
}

void restore_loader(ClipLoader& loader, const py::dict& given) {
  const auto field = [&](const char* name) -> py::object {
    if (given.contains(name)) return given[name];
    throw py::value_error(fmt::format("this is not a ClipLoader's state: it has no '{}'", name));
  };
  LoaderState state{.version = int_from(field("version"), "version")};
  if (state.version == LoaderState::kVersion) {
    state.seed = seed_from(field("seed"), "seed");
    state.epoch = integer_from(field("epoch"), "epoch");
    state.step = integer_from(field("step"), "step");
    state.schedule = py::str(field("schedule"));
  }
  loader.restore(state);
}

py::list skipped_by(const ClipLoader& loader) {
  py::list list;
  for (const SkippedSource& entry : loader.skipped()) {
    try {
      std::rethrow_exception(entry.exception);
    } catch (const Error& error) {
      list.append(py::make_tuple(entry.source, exception_for(error)));
    }
  }
  return list;
}

/// The cycle collector can interrupt any thread, even one that a file object's `read` waits for.
struct DeleteWithoutWaiting {
  void operator()(ClipLoader::Pass* pass) const {
    const detail::loader::MayBlockLoaders in_collector;
    DeleteWithoutGil()(pass);
  }
};

}  // namespace

void bind_loader(py::module_& module) {
  using Pass = ClipLoader::Pass;
  module.attr("CLIP_OPTIONS") = clip_option_names();
  py::class_<Pass, std::unique_ptr<Pass, DeleteWithoutWaiting>>(module, "Pass", py::module_local())
      .def("next", &next_batch)
      .def("close", &Pass::close, py::call_guard<WithoutGil>());
  py::class_<ClipLoader, Holder<ClipLoader>>(module, "ClipLoader", py::module_local())
      .def(py::init([](const py::tuple& sources, const py::function& open_source,
                       const py::dict& clips, Options options, const py::object& allocate) {
        options.allocator = allocator_from(allocate);
        return ClipLoader(source_list_from(sources, open_source), clip_options_from(clips),
                          std::move(options));
      }))
      .def("size", &ClipLoader::size)
      .def("set_epoch", [](ClipLoader& loader,
                           py::handle epoch) { loader.set_epoch(integer_from(epoch, "epoch")); })
      .def("state", &loader_state)
      .def("restore", &restore_loader)
      .def("skipped", &skipped_by)
      .def("start", &ClipLoader::start, py::call_guard<WithoutGil>());
}

}  // namespace surereel::python
