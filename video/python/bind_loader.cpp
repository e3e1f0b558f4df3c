#include <fmt/core.h>

#include "loader/may_block_loaders.h"
#include "loader/settings.h"
#include "python/arguments.h"
#include "python/bindings.h"
#include "python/clip_options.h"
#include "python/errors.h"
#include "python/results.h"
#include "python/rows.h"
#include "surereel/clip_loader.h"

namespace surereel::python {
namespace {

using py::literals::operator""_a;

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

/// Calls a loader without the GIL, while this Feed answers it.
template <class Work>
auto fed_by(py::handle feed, Work work) {
  const Feeding feeding(feed);
  try {
    return without_gil(work);
  } catch (const Interruption& interruption) {
    throw interruption.exception;
  }
}

/// `rows` is a tuple of sources, a count of rows for the Feed to give, or None for a stream.
ClipLoader make_loader(const py::object& rows, const py::function& open_source,
                       const std::string& order, const py::dict& given, Options options,
                       const py::object& allocate) {
  options.allocator = allocator_from(allocate);
  ClipOptions clips = clip_options_from(given);
  if (order == "sampler") clips.sampler = fed_sampler();
  if (order == "batch_sampler") clips.batch_sampler = fed_batch_sampler();
  if (rows.is_none()) return ClipLoader::from_stream(fed_stream(), clips, std::move(options));
  if (py::isinstance<py::tuple>(rows)) {
    return {source_list_from(rows, open_source), clips, std::move(options)};
  }
  return ClipLoader::from_dataset(rows.cast<std::int64_t>(), fed_row, clips, std::move(options));
}

/// As the package's ClipBatch.
py::tuple batch_fields(ClipBatch batch) {
  std::vector<std::int64_t> crops;
  for (const Crop& crop : batch.crop) {
    crops.insert(crops.end(), {crop.top, crop.left, crop.height, crop.width});
  }
  py::list labels;
  for (const std::any& label : batch.labels) {
    const auto* held = std::any_cast<Held>(&label);
    labels.append(py::handle(held != nullptr ? held->get() : Py_None));
  }
  const auto rows = [&](const auto& values) {
    return array_of(values).attr("reshape")(batch.size(), -1);
  };
  const bool heard = batch.audio.defined();
  return py::make_tuple(pixels_of(std::move(batch.data), std::move(batch.planes)), rows(batch.pts),
                        rows(batch.duration), rows(batch.index), rows(batch.damaged),
                        array_of(batch.source), array_of(batch.valid), array_of(batch.view),
                        rows(crops), array_of(batch.flipped), labels,
                        heard ? py::cast(batch.audio) : py::none(),
                        heard ? array_of(batch.audio_length) : py::none());
}

/// Empty at the end.
py::dict next_batch(ClipLoader::Pass& pass, py::handle feed) {
  py::dict parts;
  if (auto named = fed_by(feed, [&] { return pass.next_named(interruptible()); })) {
    for (auto& [name, batch] : *named) parts[py::str(name)] = batch_fields(std::move(batch));
  }
  return parts;
}

py::dict loader_stats(const ClipLoader& loader) {
  const LoaderStats stats = loader.stats();
  return py::dict(**fields_of(stats), "files_opened"_a = stats.files_opened,
                  "wait_seconds"_a = stats.wait_seconds);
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
      .def(py::init(&make_loader))
      .def("size", [](const ClipLoader& loader,
                      py::handle feed) { return fed_by(feed, [&] { return loader.size(); }); })
      .def("set_epoch", [](ClipLoader& loader,
                           py::handle epoch) { loader.set_epoch(integer_from(epoch, "epoch")); })
      .def("state", &loader_state)
      .def("restore", &restore_loader)
      .def("skipped", &skipped_by)
      .def("stats", &loader_stats)
      .def("start", [](ClipLoader& loader, py::handle feed) {
        return fed_by(feed, [&] { return loader.start(); });
      });
  module.def("check_clip",
             [](const py::list& fields) { detail::loader::check_clip(clip_from("", fields)); });
}

}  // namespace surereel::python
