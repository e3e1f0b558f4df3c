#include "loader/clip_job.h"

#include <fmt/core.h>

#include <list>

#include "loader/crops.h"
#include "plan/clips.h"

namespace surereel::detail::loader {
namespace {

void refuse_short(const Settings& settings, const ClipJob& job, const FrameTable& table) {
  const std::string cause = describe_shortness(table, settings.clips);
  for (const Destination& to : job.destinations) {
    if (settings.clips.on_short == OnShort::Skip) {
      const UnsupportedError error(job.video->name(), cause);
      to.slot().skipped = {to.slot().source, error, std::make_exception_ptr(error)};
    } else {
      to.slot().failure = std::make_exception_ptr(UnsupportedError(
          job.video->name(), cause + "; on_short=\"repeat_last\" or \"skip\" would go on"));
    }
  }
}

/// Which part of the picture one of several crops shows.
std::optional<Crop> window_for(const Settings& settings, const Destination& to, Size picture,
                               const std::string& source) {
  if (!settings.window) return std::nullopt;
  const Size window = *settings.window;
  if (window.height > picture.height || window.width > picture.width) {
    throw UnsupportedError(source,
                           fmt::format("crops of ({}, {}) are larger than the picture, which by "
                                       "then is {} high and {} wide",
                                       window.height, window.width, picture.height, picture.width));
  }
  const int crops = settings.clips.crops;
  return place_window(picture, window, static_cast<int>(to.slot().view % crops), crops);
}

void read_clip(const Settings& settings, ClipJob& job, VideoView& view, Call& call) {
  const ClipOptions& clips = settings.clips;
  const FrameTable& table = view.index().table();
  if (is_short(table, clips) && clips.on_short != OnShort::RepeatLast) {
    return refuse_short(settings, job, table);
  }
  // A seed's batches depend on the order of these draws.
  const auto clip = static_cast<int>(job.destinations.front().slot().view / clips.crops);
  const std::vector<FrameNumber> numbers = choose_clip(table, clips, clip, job.dice);
  PictureOptions picture = settings.reading.picture;
  const Size full = picture.rotate ? view.format().upright_size() : view.format().size;
  Crop crop = picture.crop.value_or(Crop{0, 0, full.height, full.width});
  const bool flips = job.dice.fraction() < clips.random_flip;
  picture.flip = picture.flip != flips;
  if (clips.random_resized_crop) {
    picture.crop = crop = choose_crop(crop, *clips.random_resized_crop, job.dice);
  }

  std::list<Recipe> recipes;
  std::vector<Request> requests;
  for (const Destination& to : job.destinations) {
    const auto window = window_for(settings, to, view.recipe().output_size(), call.source());
    const Recipe& recipe =
        flips || clips.random_resized_crop || window
            ? recipes.emplace_back(picture, view.format(), settings.reading.pixel_limit,
                                   call.source(), window)
            : view.recipe();
    const std::vector<Tensor> parts = to.batch->claim(to.entry, recipe.specs());
    if (parts.empty()) return;
    view.ask(numbers, recipe, parts, requests);
  }
  const Frames frames = view.report(numbers, fetch(requests, 1, call), call);
  for (const Destination& to : job.destinations) {
    to.slot().frames = frames;
    to.slot().crop = crop;
    to.slot().flipped = picture.flip;
  }
}

}  // namespace

void run_job(const Settings& settings, ClipJob& job, const Stop& stop) {
  if (!job.video) return;
  try {
    for (const Destination& to : job.destinations) to.slot().name = job.video->name();
    try {
      VideoView& view = job.video->open(stop);
      job.video->run(stop, [&](Call& call) { read_clip(settings, job, view, call); });
    } catch (const Error& error) {
      if (settings.clips.on_error == OnError::Raise || !blames_the_source(error)) throw;
      for (const Destination& to : job.destinations) {
        to.slot().skipped = {to.slot().source, error, std::current_exception()};
      }
    }
    job.destinations.front().slot().warnings = job.video->take_warnings();
  } catch (const std::exception&) {
    job.destinations.front().slot().failure = std::current_exception();
  }
}

}  // namespace surereel::detail::loader
