#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "convert/geometry.h"
#include "loader/clip_job.h"
#include "loader/crops.h"

namespace surereel::detail::loader {
namespace {

UnsupportedError bad_row(const SlotRecord& slot, std::string_view cause) {
  return {slot.name, fmt::format("in row {}, {}", slot.source, cause)};
}

/// Finds out what the row's draw needs to know of this clip.
void measure(const Settings& settings, const ClipJob& job, const Stop& stop) {
  const av::PictureFormat& format = job.video->open(stop).format();
  const FrameTable& table = job.video->table();
  DrawnClip& drawn = *job.drawn;
  const Clip& clip = drawn.clip;
  const PictureOptions& picture = drawn.geometry->picture;
  // Options that do not fit the file are its error whatever is drawn.
  if (clip.crop.empty()) std::ignore = job.video->recipe(drawn.geometry);
  const Size full = picture.rotate ? format.upright_size() : format.size;
  drawn.regions = clip.crop;
  if (clip.crop.empty())
    drawn.regions = {picture.crop.value_or(Crop{0, 0, full.height, full.width})};
  drawn.pixel_aspect = pixel_aspect_of(picture, format);
  drawn.video = job.video;
  try {
    for (const Crop& crop : clip.crop) {
      std::ignore = plan_geometry({.rotate = picture.rotate, .crop = crop}, format);
    }
    drawn.numbers = exact_frames(table, clip.times, clip.indices, settings.clips.within);
    if (drawn.numbers.empty()) drawn.segment = segment_between(table, clip.start, clip.stop);
  } catch (const std::logic_error& error) {
    throw bad_row(job.slot(), error.what());
  }
}

void apply_on_short(const Settings& settings, const ClipJob& job) {
  const Clip& clip = job.drawn->clip;
  SlotRecord& slot = job.slot();
  const bool skips = settings.clips.on_short == OnShort::Skip;
  const std::string cause =
      job.drawn->shortness + (skips ? "" : R"(; on_short="repeat_last" or "skip" would go on)");
  const UnsupportedError error =
      clip.start || clip.stop
          ? bad_row(slot,
                    describe_segment(job.video->table(), clip.start, clip.stop) + " is " + cause)
          : UnsupportedError(slot.name, "it is " + cause);
  if (skips) {
    slot.skipped = {slot.source, error, std::make_exception_ptr(error)};
  } else {
    slot.failure = std::make_exception_ptr(error);
  }
}

std::shared_ptr<const Recipe> recipe_for(const ClipOptions& clips, const ClipJob& job,
                                         const Crop& region) {
  const DrawnClip& drawn = *job.drawn;
  const std::optional<Size>& window = drawn.geometry->window;
  const bool crops = clips.random_resized_crop || !drawn.clip.crop.empty();
  if (!crops && !drawn.flips && !window) return job.video->recipe(drawn.geometry);
  PictureOptions picture = drawn.geometry->picture;
  picture.flip = job.slot().flipped;
  if (crops) picture.crop = region;
  std::shared_ptr<const Recipe> recipe = job.video->make_recipe(picture);
  if (!window) return recipe;
  const Size whole = recipe->output_size();
  if (window->height > whole.height || window->width > whole.width) {
    throw UnsupportedError(job.video->name(),
                           fmt::format("crops of ({}, {}) are larger than the picture, which by "
                                       "then is {} high and {} wide",
                                       window->height, window->width, whole.height, whole.width));
  }
  const auto crop = static_cast<int>(job.slot().view % clips.crops);
  return job.video->make_recipe(picture, place_window(whole, *window, crop, clips.crops));
}

void plan_job(const Settings& settings, ClipJob& job, const Stop& stop) {
  const DrawnClip& drawn = *job.drawn;
  SlotRecord& slot = job.slot();
  slot.flipped = drawn.geometry->picture.flip != drawn.flips;
  for (const Crop& region : drawn.regions) {
    const FrameSpecs& specs =
        job.recipes.emplace_back(recipe_for(settings.clips, job, region))->specs();
    if (specs == job.recipes.front()->specs()) continue;
    throw std::invalid_argument(
        fmt::format("in row {}, the crops give frames of {} and of {}; set size=(height, width)",
                    slot.source, to_string(job.recipes.front()->specs()), to_string(specs)));
  }
  const Recipe& recipe = *job.recipes.front();
  check_batch_bytes(settings, recipe.specs(), job.batch->size * job.part->frames(), slot.name);
  slot.specs = recipe.specs();
  slot.crop = recipe.shown();
  const auto [first, last] = std::ranges::minmax(drawn.numbers);
  job.forecast = job.video->forecast(job.turn, first, last);
  job.bytes = job.video->ask_for_bytes(drawn.numbers, stop);
}

}  // namespace

void plan_jobs(const Settings& settings, ClipJobs& jobs, const Stop& stop) {
  using Stage = ClipJob::Stage;
  for (ClipJob& job : jobs) {
    if (job.stage != Stage::New) continue;
    job.slot().warnings = job.video->warnings();
    const bool good = attempt(settings, job, [&] { measure(settings, job, stop); });
    attempt(settings, job, [&] { job.draw->report(good, settings.clips, stop); });
    job.stage = good ? Stage::AwaitsDraw : Stage::Ended;
  }
  for (ClipJob& job : jobs) {
    if (job.stage != Stage::AwaitsDraw || !job.draw->is_settled()) continue;
    if (!job.drawn->shortness.empty()) apply_on_short(settings, job);
    const bool good =
        job.draw->is_good() && attempt(settings, job, [&] { plan_job(settings, job, stop); });
    job.stage = good ? Stage::Planned : Stage::Ended;
  }
}

}  // namespace surereel::detail::loader
