#include <fmt/core.h>

#include "loader/consumer.h"
#include "loader/may_block_loaders.h"
#include "python/arguments.h"
#include "python/bindings.h"
#include "python/clip_options.h"
#include "python/errors.h"
#include "python/results.h"
#include "python/rows.h"
#include "surereel/video.h"

namespace surereel::python {
namespace {

namespace loader = detail::loader;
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

/// A ClipLoader whose rows, order and rank are those of whichever Feed it is given, since a data
/// set may grow, and a process group start, after it is made.
struct FedLoader {
  /// `sources` is a tuple of bare sources, or None. `per_name` holds (Options, seed) by name.
  FedLoader(const py::object& sources, const py::function& open_source, const py::dict& choices,
            Options reading, const py::dict& per_name, const py::object& allocate, py::handle epoch,
            py::handle next_epoch)
      : clips(clip_options_from(choices)),
        options(std::move(reading)),
        progress(std::make_shared<loader::Progress>(loader::Place(
            clips.seed, epoch.cast<std::int64_t>(), next_epoch.cast<std::int64_t>()))) {
    options.allocator = allocator_from(allocate);
    if (!sources.is_none()) bare = loader::rows_of(source_list_from(sources, open_source));
    for (const auto [name, item] : per_name) {
      const auto own = py::reinterpret_borrow<py::tuple>(item);
      clips.per_name[name.cast<std::string>()] = {own[0].cast<const Options&>().picture,
                                                  unless_none(seed_from, own[1], "seed")};
    }
  }

  [[nodiscard]] std::shared_ptr<const loader::Settings> with(py::handle feed) const {
    ClipOptions fed = clips;
    loader::Rows rows = rows_from(feed, fed);
    if (bare.get) {
      rows.get = bare.get;
      rows.whole_files = true;
    }
    return std::make_shared<loader::Settings>(std::move(rows), std::move(fed), options);
  }

  ClipOptions clips;
  Options options;
  loader::Rows bare;
  std::shared_ptr<loader::Progress> progress;
};

struct FedPass {
  std::shared_ptr<loader::Consumer> consumer;
};

/// Runs work that may ask a Feed, without the GIL.
template <class Work>
auto asking_feed(const Work& work) try {
  return without_gil(work);
} catch (const Interruption& interruption) {
  throw interruption.exception;
}

/// As the package's Batch.
py::tuple batch_fields(Batch batch) {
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
py::dict next_batch(const FedPass& pass) {
  py::dict parts;
  if (auto named = asking_feed([&] { return pass.consumer->next(interruptible(), true); })) {
    for (auto& [name, batch] : *named) parts[py::str(name)] = batch_fields(std::move(batch));
  }
  return parts;
}

py::dict loader_stats(const FedLoader& self) {
  const LoaderStats stats = self.progress->lock()->counters->snapshot();
  return py::dict(**fields_of(stats), "files_opened"_a = stats.files_opened,
                  "wait_seconds"_a = stats.wait_seconds);
}

py::dict loader_state(const FedLoader& self, py::handle feed) {
  const auto settings = self.with(feed);
  const LoaderState state = self.progress->lock()->place.state(*settings);
  return py::dict("version"_a = state.version, "seed"_a = state.seed, "epoch"_a = state.epoch,
                  "step"_a = state.step, "schedule"_a = state.schedule,
                  "finished"_a = state.finished, "offset"_a = state.offset);
}

void restore_loader(const FedLoader& self, py::handle feed, const py::dict& given) {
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
    // The first release wrote neither.
    state.finished = given.contains("finished") && flag_from(given["finished"], "finished");
    state.offset = given.contains("offset") ? integer_from(given["offset"], "offset") : 0;
  }
  const auto settings = self.with(feed);
  self.progress->lock()->place.restore(state, *settings);
}

py::list skipped_by(const FedLoader& self) {
  const std::vector<SkippedSource> skipped = self.progress->lock()->skipped;
  py::list list;
  for (const SkippedSource& entry : skipped) {
    list.append(py::make_tuple(entry.source, exception_for(entry.exception)));
  }
  return list;
}

/// For Ray: the frames of all the rows that a Clip's fields give, under a loader's choices.
py::object tile_clip(const Video& video, const py::list& fields, const py::dict& choices,
                     int step) {
  const Clip clip = clip_from("", fields);
  const ClipOptions how = clip_options_from(choices);
  const Tiling tiling{how.frames,      how.stride, how.fps,
                      how.whole_video, step,       how.on_short == OnShort::RepeatLast,
                      clip.start,      clip.stop,  clip.times,
                      clip.indices,    how.within};
  return array_of(without_gil([&] { return video.clip_indices(tiling); }));
}

/// The cycle collector can interrupt any thread, even one that a file object's `read` waits for.
struct DeleteWithoutWaiting {
  void operator()(FedPass* pass) const {
    const loader::MayBlockLoaders in_collector;
    DeleteWithoutGil()(pass);
  }
};

}  // namespace

void bind_loader(py::module_& module) {
  module.attr("CLIP_OPTIONS") = clip_option_names();
  py::class_<FedPass, std::unique_ptr<FedPass, DeleteWithoutWaiting>>(module, "Pass",
                                                                      py::module_local())
      .def("next", &next_batch)
      .def("close", [](const FedPass& pass) { without_gil([&] { pass.consumer->close(); }); });
  py::class_<FedLoader, Holder<FedLoader>>(module, "ClipLoader", py::module_local())
      .def(py::init<py::object, py::function, py::dict, Options, py::dict, py::object, py::handle,
                    py::handle>())
      .def("size",
           [](const FedLoader& self, py::handle feed) {
             return asking_feed([settings = self.with(feed)] { return steps_in_pass(*settings); });
           })
      .def("epoch", [](const FedLoader& self) { return self.progress->lock()->place.epoch(); })
      .def("next_epoch",
           [](const FedLoader& self) { return self.progress->lock()->place.next_epoch(); })
      .def("set_epoch",
           [](const FedLoader& self, py::handle given) {
             const std::int64_t epoch = integer_from(given, "epoch");
             self.progress->lock()->place.set_epoch(epoch);
           })
      .def("state", &loader_state)
      .def("restore", &restore_loader)
      .def("skipped", &skipped_by)
      .def("stats", &loader_stats)
      .def("start", [](const FedLoader& self, py::handle feed) {
        return FedPass{loader::Consumer::make(self.with(feed), self.progress)};
      });
  module.def("tile_clip", &tile_clip);
  module.attr("MOST_FRAMES") = loader::kMostFramesInBatch;
  module.def("check_clip",
             [](const py::list& fields) { loader::check_clip(clip_from("", fields), {}); });
}

}  // namespace surereel::python
