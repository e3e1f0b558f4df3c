#include "loader/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "base/limits.h"
#include "loader/schedule.h"

namespace surereel::detail::loader {
namespace {

constexpr int kMostViews = 1 << 12;
constexpr int kMostFramesInBatch = 1 << 24;

void insist(bool holds, const char* complaint) {
  if (!holds) throw std::invalid_argument(complaint);
}

void check_counts(const ClipOptions& clips) {
  struct Count {
    const char* name;
    std::int64_t value;
    int most;
  };
  for (const auto [name, value, most] :
       {Count{"frames", clips.frames, kMostFramesInBatch},
        {"stride", clips.stride, static_cast<int>(kMostIndexedPackets)},
        {"batch_size", clips.batch_size, kMostFramesInBatch},
        {"batch_size times frames", std::int64_t{clips.batch_size} * clips.frames,
         kMostFramesInBatch},
        {"clips", clips.clips, kMostViews},
        {"crops", clips.crops, kMostViews},
        {"world_size", clips.world_size, 1 << 24},
        {"prefetch", clips.prefetch, 1 << 10}}) {
    if (value >= 1 && value <= most) continue;
    throw std::invalid_argument(fmt::format("{} must be from 1 to {}, not {}", name, most, value));
  }
  insist(clips.rank >= 0 && clips.rank < clips.world_size, "rank must be from 0 to world_size - 1");
}

void check_choices(const ClipOptions& clips, const PictureOptions& picture) {
  insist(!clips.fps || (std::isnormal(*clips.fps) && *clips.fps > 0), "fps must be positive");
  insist(int{clips.stride != 1} + int{clips.fps.has_value()} + int{clips.whole_video} <= 1,
         "give only one of stride, fps and whole_video");
  insist(clips.start != ClipStart::Center || clips.clips == 1,
         "several clips would all be the same with start=\"center\"; use \"spread\"");
  insist(clips.random_flip >= 0 && clips.random_flip <= 1, "random_flip must be from 0 to 1");
  insist(!picture.borrow, "borrow gives single frames, so a ClipLoader cannot use it");
  insist(clips.crops == 1 || picture.pixels != Pixels::Yuv,
         "crops cannot be used with pixels=\"yuv\"");
  if (!clips.random_resized_crop) return;
  const auto& [scale, ratio] = *clips.random_resized_crop;
  insist(scale.first > 0 && scale.first <= scale.second && scale.second <= 1,
         "scale is (least, most) of the area, above 0 and up to 1");
  insist(ratio.first > 0 && ratio.first <= ratio.second && std::isfinite(ratio.second),
         "ratio is (least, most) of width over height, above 0");
  insist(clips.crops == 1, "crops cannot be used with random_resized_crop");
  insist(!std::holds_alternative<std::monostate>(picture.size), "random_resized_crop needs size");
}

std::optional<Size> both_sides(const Extent& extent) {
  if (const int* side = std::get_if<int>(&extent)) return Size{*side, *side};
  if (const Size* both = std::get_if<Size>(&extent)) return *both;
  return std::nullopt;
}

/// The specs of options that give one shape whatever the video, and otherwise none.
FrameSpecs specs_from_options(const PictureOptions& picture) {
  if (picture.pixels == Pixels::Yuv) return {};
  if (const auto& crop = picture.crop) {
    PictureOptions at_origin = picture;
    at_origin.crop.reset();
    return output_specs(at_origin, {.size = {crop->height, crop->width}, .orientation = {}});
  }
  if (const Size* size = std::get_if<Size>(&picture.size)) {
    return output_specs(picture, {.size = *size, .orientation = {}});
  }
  const std::optional<Size> kept = both_sides(picture.center_crop);
  if (!kept) return {};
  return output_specs({.pixels = picture.pixels, .dtype = picture.dtype, .layout = picture.layout},
                      {.size = *kept, .orientation = {}});
}

}  // namespace

Settings::Settings(SourceList source_list, const ClipOptions& clip_options, Options options)
    : sources(std::move(source_list)),
      clips(clip_options),
      reading(std::move(options)),
      requested_threads(reading.num_threads) {
  PictureOptions& picture = reading.picture;
  validate_shared(reading);
  validate(picture);
  check_counts(clips);
  check_choices(clips, picture);
  insist(!reading.timeout || reading.timeout->count() > 0, "timeout must be positive");

  if (clips.random_resized_crop) picture.size = *both_sides(picture.size);
  if (clips.crops > 1) {
    if (!both_sides(picture.center_crop)) {
      insist(std::holds_alternative<int>(picture.size),
             "crops needs the size of its window: give center_crop, or an int for size");
      picture.center_crop = picture.size;
    }
    window = both_sides(picture.center_crop);
  }
  validate(picture);
  fixed_specs = specs_from_options(picture);
  if (window) picture.center_crop = {};
  check_batch_bytes(*this, fixed_specs,
                    std::min<std::int64_t>(clips.batch_size, slot_count(sources.size(), clips)),
                    "");

  // Clips run side by side, each read once and forwards.
  reading.num_threads = 1;
  reading.cache_bytes = 0;
}

void check_batch_bytes(const Settings& settings, const FrameSpecs& specs, std::int64_t clips,
                       const std::string& source) {
  check_byte_limit(source, bytes_in(specs) * static_cast<double>(clips * settings.clips.frames),
                   settings.reading.byte_limit);
}

}  // namespace surereel::detail::loader
