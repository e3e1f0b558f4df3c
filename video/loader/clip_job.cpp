#include "loader/clip_job.h"

#include <fmt/core.h>

#include <cstring>

#include "loader/choose.h"

namespace surereel::detail::loader {
namespace {

/// Both tensors are (T, C, H, W), or both are (T, H, W, C).
void copy_window(const Tensor& from, const Crop& window, Layout layout, const Tensor& to) {
  const int row_axis = layout == Layout::CHW ? 2 : 1;
  const std::size_t pixel = from.strides()[row_axis + 1] * size_of(from.dtype());
  const std::size_t row = from.shape()[row_axis + 1] * pixel;
  const std::size_t plane = from.shape()[row_axis] * row;
  auto* out = to.data_as<std::byte>();
  for (std::size_t start = 0; start < from.byte_count(); start += plane) {
    for (int y = window.top; y < window.top + window.height; ++y, out += window.width * pixel) {
      std::memcpy(out, from.data_as<std::byte>() + start + y * row + window.left * pixel,
                  window.width * pixel);
    }
  }
}

Frames read_crops(const Settings& settings, const ClipJob& job, const Video& video,
                  const std::vector<std::int64_t>& indices, const Stop& stop) {
  const Layout layout = settings.reading.picture.layout;
  const Shape shape = specs_of(video, stop).front().shape;
  const int row_axis = layout == Layout::CHW ? 1 : 0;
  const Size picture{static_cast<int>(shape[row_axis]), static_cast<int>(shape[row_axis + 1])};
  const Size window = *settings.window;
  if (window.height > picture.height || window.width > picture.width) {
    throw UnsupportedError(job.video->name(),
                           fmt::format("crops of ({}, {}) are larger than the picture, which by "
                                       "then is {} high and {} wide",
                                       window.height, window.width, picture.height, picture.width));
  }
  Frames frames = video.frames(indices, stop);
  const int crops = settings.clips.crops;
  for (const Destination& to : job.destinations) {
    const Crop place =
        place_window(picture, window, static_cast<int>(to.slot().view % crops), crops);
    copy_window(frames.data, place, layout,
                to.batch->claim(to.entry, settings.fixed_specs).front());
  }
  return frames;
}

Frames read_whole(const Destination& to, const Video& video,
                  const std::vector<std::int64_t>& indices, const Stop& stop) {
  const std::vector<Tensor> out = to.batch->claim(to.entry, specs_of(video, stop));
  if (out.empty()) return {};
  if (video.options().picture.pixels != Pixels::Yuv) return video.frames(indices, out[0], stop);
  Frames frames = video.frames(indices, stop);
  for (std::size_t plane = 0; plane < out.size(); ++plane) {
    std::memcpy(out[plane].data(), frames.planes[plane].data(), out[plane].byte_count());
  }
  return frames;
}

void read_clip(const Settings& settings, ClipJob& job, const Stop& stop) {
  const ClipOptions& clips = settings.clips;
  Video video = job.video->open(stop);
  if (is_short(video, clips) && clips.on_short != OnShort::RepeatLast) {
    const std::string cause = describe_shortness(video, clips);
    for (const Destination& to : job.destinations) {
      if (clips.on_short == OnShort::Skip) {
        const UnsupportedError error(job.video->name(), cause);
        to.slot().skipped = {to.slot().source, error, std::make_exception_ptr(error)};
      } else {
        to.slot().failure = std::make_exception_ptr(UnsupportedError(
            job.video->name(), cause + "; on_short=\"repeat_last\" or \"skip\" would go on"));
      }
    }
    return;
  }
  const auto clip = static_cast<int>(job.destinations.front().slot().view / clips.crops);
  const std::vector<std::int64_t> indices = choose_frames(video, clips, clip, job.dice);

  PictureOptions picture = settings.reading.picture;
  const Size full = video.picture_size();
  Crop crop = picture.crop.value_or(Crop{0, 0, full.height, full.width});
  const bool flips = job.dice.fraction() < clips.random_flip;
  picture.flip = picture.flip != flips;
  if (clips.random_resized_crop) {
    picture.crop = crop = choose_crop(crop, *clips.random_resized_crop, job.dice);
  }
  if (flips || clips.random_resized_crop) video = job.video->view(picture, stop);

  Frames frames = settings.window ? read_crops(settings, job, video, indices, stop)
                                  : read_whole(job.destinations.front(), video, indices, stop);
  frames.data = {};
  frames.planes = {};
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
      read_clip(settings, job, stop);
    } catch (const Error& error) {
      if (settings.clips.on_error == OnError::Raise || error.code() == ErrorCode::Cancelled) throw;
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
