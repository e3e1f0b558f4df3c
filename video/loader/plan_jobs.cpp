#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "fetch/fetch_ahead.h"
#include "loader/clip_job.h"
#include "loader/crops.h"
#include "plan/clips.h"
#include "stream/decode_cost.h"

namespace surereel::detail::loader {
namespace {

/// The rest of a larger clip comes while this much is being decoded.
constexpr std::int64_t kBytesAheadOfAClip = std::int64_t{2} << 20;

UnsupportedError bad_row(const Slot& slot, std::string_view cause) {
  return {slot.name, fmt::format("in row {}, {}", slot.source, cause)};
}

std::vector<FrameNumber> exact_frames(const Settings& settings, const ClipJob& job,
                                      const FrameTable& table) {
  std::vector<FrameNumber> numbers;
  const TimeOptions nearest{.match = Match::Nearest, .within = settings.clips.within};
  if (job.clip.times) {
    for (const double time : *job.clip.times)
      numbers.push_back(frame_at_time(table, time, nearest));
  } else if (job.clip.indices) {
    for (const std::int64_t index : *job.clip.indices)
      numbers.push_back(frame_at_index(table, index));
  }
  return numbers;
}

/// None for a clip that is too short.
std::vector<FrameNumber> drawn_frames(const Settings& settings, ClipJob& job,
                                      const StreamIndex& index, Call& call) {
  const FrameTable& table = index.table();
  const ClipOptions& clips = settings.clips;
  const Clip& clip = job.clip;
  Slot& slot = job.slot();
  const Segment segment = segment_between(table, clip.start, clip.stop);
  const ClipChooser chooser(table, segment, clips, job.part->frames());
  if (!chooser.is_short() || clips.on_short == OnShort::RepeatLast) {
    return chooser.choose(static_cast<int>(slot.view / clips.crops), job.dice,
                          pruned_cost(index, call));
  }
  const bool skips = clips.on_short == OnShort::Skip;
  const std::string cause = chooser.describe_shortness() +
                            (skips ? "" : R"(; on_short="repeat_last" or "skip" would go on)");
  const UnsupportedError error =
      clip.start || clip.stop
          ? bad_row(slot, describe_segment(table, clip.start, clip.stop) + " is " + cause)
          : UnsupportedError(slot.name, "it is " + cause);
  if (skips) {
    slot.skipped = {slot.source, error, std::make_exception_ptr(error)};
  } else {
    slot.failure = std::make_exception_ptr(error);
  }
  return {};
}

std::vector<FrameNumber> choose_frames(const Settings& settings, ClipJob& job,
                                       const StreamIndex& index, Call& call) try {
  return job.clip.times || job.clip.indices ? exact_frames(settings, job, index.table())
                                            : drawn_frames(settings, job, index, call);
} catch (const std::logic_error& error) {
  throw bad_row(job.slot(), error.what());
}

/// Which part of the picture one of several crops shows.
std::optional<Crop> window_for(const ClipOptions& clips, const ClipJob& job, SharedVideo& video) {
  if (!job.framing->window) return std::nullopt;
  const Size window = *job.framing->window;
  const Size picture = video.recipe(job.framing)->output_size();
  if (window.height > picture.height || window.width > picture.width) {
    throw UnsupportedError(video.name(),
                           fmt::format("crops of ({}, {}) are larger than the picture, which by "
                                       "then is {} high and {} wide",
                                       window.height, window.width, picture.height, picture.width));
  }
  return place_window(picture, window, static_cast<int>(job.slot().view % clips.crops),
                      clips.crops);
}

void plan_job(const Settings& settings, ClipJob& job, SharedVideo& video, const Stop& stop) {
  const ClipOptions& clips = settings.clips;
  const VideoView& view = video.open(stop);
  Slot& slot = job.slot();
  // Made first, so that options which do not fit the file are its error whatever is drawn.
  job.recipe = video.recipe(job.framing);
  // A seed's batches depend on the order of these draws.
  std::vector<FrameNumber> numbers =
      video.run(stop, [&](Call& call) { return choose_frames(settings, job, view.index(), call); });
  if (numbers.empty()) return;
  PictureOptions picture = job.framing->picture;
  const Size full = picture.rotate ? view.format().upright_size() : view.format().size;
  slot.crop = picture.crop.value_or(Crop{0, 0, full.height, full.width});
  const bool flips = job.dice.fraction() < clips.random_flip;
  slot.flipped = picture.flip = picture.flip != flips;
  if (clips.random_resized_crop) {
    picture.crop = slot.crop = choose_crop(slot.crop, *clips.random_resized_crop, job.dice);
  }
  const std::optional<Crop> window = window_for(clips, job, video);
  if (flips || clips.random_resized_crop || window) {
    job.recipe = std::make_shared<Recipe>(picture, view.format(), settings.reading.pixel_limit,
                                          video.name(), window);
  }
  check_batch_bytes(settings, job.recipe->specs(), job.batch->size * job.part->frames(), slot.name);
  slot.specs = job.recipe->specs();
  const auto [first, last] = std::ranges::minmax(numbers);
  job.forecast = video.forecast(job.turn, first, last);
  if (view.index().input().is_slow()) {
    job.bytes = video.run(stop, [&](Call& call) {
      return fetch_ahead(view.index(), numbers, kBytesAheadOfAClip, call);
    });
  }
  job.numbers = std::move(numbers);
}

}  // namespace

void plan_jobs(const Settings& settings, SharedVideo& video, ClipJobs& jobs, const Stop& stop) {
  for (ClipJob& job : jobs) {
    job.slot().warnings = video.warnings();
    attempt(settings, job, [&] { plan_job(settings, job, video, stop); });
  }
}

}  // namespace surereel::detail::loader
