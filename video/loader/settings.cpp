#include "loader/settings.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "av/resampler.h"
#include "base/limits.h"
#include "convert/cpu/converter.h"
#include "loader/clip_geometry.h"
#include "loader/insist.h"
#include "loader/schedule.h"

namespace surereel::detail::loader {
namespace {

constexpr int kMostViews = 1 << 12;
/// With every view of each, slots can still be counted.
constexpr std::int64_t kMostRows = std::int64_t{1} << 38;

void check_counts(const ClipOptions& clips) {
  if (clips.frames != 0) insist_within("frames", clips.frames, 1, kMostFramesInBatch);
  insist_within("stride", clips.stride, 1, kMostIndexedPackets);
  insist_within("batch_size", clips.batch_size, 1, kMostFramesInBatch);
  insist_within("batch_size times frames",
                std::int64_t{clips.batch_size} * std::max(clips.frames, 1), 1, kMostFramesInBatch);
  insist_within("clips", clips.clips, 1, kMostViews);
  insist_within("crops", clips.crops, 1, kMostViews);
  insist_within("world_size", clips.world_size, 1, 1 << 24);
  insist_within("prefetch", clips.prefetch, 1, 1 << 10);
  insist(clips.rank >= 0 && clips.rank < clips.world_size, "rank must be from 0 to world_size - 1");
  if (!clips.audio) return;
  insist_within("audio's sample_rate", clips.audio->sample_rate, 1, av::kHighestSampleRate);
  insist_within("audio's channels", clips.audio->channels, 1, av::kMostChannels);
}

void check_choices(const ClipOptions& clips) {
  insist(!clips.fps || (std::isnormal(*clips.fps) && *clips.fps > 0), "fps must be positive");
  insist(int{clips.stride != 1} + int{clips.fps.has_value()} + int{clips.whole_video} <= 1,
         "give only one of stride, fps and whole_video");
  insist(clips.start != ClipStart::Center || clips.clips == 1,
         "several clips would all be the same with start=\"center\"; use \"spread\"");
  insist(clips.random_flip >= 0 && clips.random_flip <= 1, "random_flip must be from 0 to 1");
  insist(clips.within.value_or(0) >= 0, "within must not be negative");
  insist(clips.tolerance >= 0, "tolerance must not be negative");
  insist(clips.keep_bytes >= 0, "keep_bytes must not be negative");
  if (!clips.random_resized_crop) return;
  const auto& [scale, ratio] = *clips.random_resized_crop;
  insist(scale.first > 0 && scale.first <= scale.second && scale.second <= 1,
         "scale is (least, most) of the area, above 0 and up to 1");
  insist(ratio.first > 0 && ratio.first <= ratio.second && std::isfinite(ratio.second),
         "ratio is (least, most) of width over height, above 0");
  insist(clips.crops == 1, "crops cannot be used with random_resized_crop");
}

void check_order(const Rows& rows, const ClipOptions& clips) {
  const int orders =
      int{bool(rows.stream)} + int{bool(clips.sampler)} + int{bool(clips.batch_sampler)};
  insist(orders <= 1, "give only one of a stream, sampler and batch_sampler");
  insist(orders == 0 || !clips.shuffle,
         "shuffle cannot be used with a sampler or a stream, which sets the order");
  insist(!clips.batch_sampler || (clips.batch_size == 1 && !clips.drop_last),
         "batch_size and drop_last cannot be used with batch_sampler, which makes the batches");
  insist(rows.stream || (rows.get && rows.count >= 0), "the rows need a function and a count");
  insist(rows.count <= kMostRows, "there may be 2^38 rows at most");
  insist(!clips.shuffle || rows.count <= UINT32_MAX,
         "shuffle takes under 2^32 rows; use a sampler");
}

void check_picture(const Settings& settings, const PictureOptions& picture) {
  const ClipOptions& clips = settings.clips;
  const Rows& rows = settings.rows;
  const bool needs_size = picture.fit != Fit::Stretch || clips.random_resized_crop;
  if (!rows.whole_files && needs_size && std::holds_alternative<std::monostate>(picture.size)) {
    // The rows may give it. The other options can be checked without them.
    constexpr Size kStandIn{8192, 8192};
    std::ignore = ClipGeometry(with_size(picture, kStandIn), clips);
    return;
  }
  const ClipGeometry geometry(picture, clips);
  const auto slots = std::min<std::int64_t>(clips.batch_size, slot_count(rows.count, clips));
  if (rows.whole_files) check_batch_bytes(settings, geometry.fixed_specs, slots * clips.frames, "");
}

}  // namespace

Rows rows_of(SourceList sources) {
  const auto list = std::make_shared<const SourceList>(std::move(sources));
  const auto get = [list](std::int64_t number) { return Row{{"", Clip{(*list)[number]}}}; };
  return {.count = list->size(), .get = get, .whole_files = true, .listed = true};
}

Settings::Settings(Rows all_rows, ClipOptions clip_options, Options reader_options)
    : rows(std::move(all_rows)),
      clips(std::move(clip_options)),
      options(std::move(reader_options)) {
  validate_shared(options);
  insist(!rows.whole_files || clips.frames != 0,
         "frames must be given: it is the number of frames in each clip, from 1");
  check_counts(clips);
  check_choices(clips);
  check_order(rows, clips);
  insist(!options.timeout || options.timeout->count() > 0, "timeout must be positive");
  check_picture(*this, options.picture);
  for (const auto& [name, own] : clips.per_name) {
    try {
      check_picture(*this, own.picture);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(fmt::format("for '{}' in per_name, {}", name, error.what()));
    }
  }
}

void check_clip(const Clip& clip, const ClipOptions& clips) {
  insist(!(clip.times && clip.indices), "give only one of times and indices");
  const bool exact = clip.times || clip.indices;
  insist(!exact || !(clip.start || clip.stop || clip.frames),
         "times and indices name exact frames, so they take no start, stop or frames");
  insist(!exact || frames_in(clip, clips) > 0, "times and indices must not be empty");
  const auto is_nan = [](double seconds) { return std::isnan(seconds); };
  insist(!is_nan(clip.start.value_or(0)) && !is_nan(clip.stop.value_or(0)) &&
             !(clip.times && std::ranges::any_of(*clip.times, is_nan)),
         "start, stop and times must be numbers, not NaN");
  if (clip.frames) insist_within("frames", *clip.frames, 1, kMostFramesInBatch);
  if (!std::holds_alternative<std::monostate>(clip.size)) validate({.size = clip.size});
  for (const Crop& crop : clip.crop) validate({.crop = crop});
  const std::int64_t frames = frames_in(clip, clips);
  if (clip.crop.size() > 1 && frames > 0 && std::ssize(clip.crop) != frames) {
    throw std::invalid_argument(
        fmt::format("crop has {} regions for {} frames; give one, or one for each frame",
                    clip.crop.size(), frames));
  }
}

std::int64_t frames_in(const Clip& clip, const ClipOptions& clips) {
  if (clip.times) return std::ssize(*clip.times);
  return clip.indices ? std::ssize(*clip.indices) : clip.frames.value_or(clips.frames);
}

void check_batch_bytes(const Settings& settings, const FrameSpecs& specs, std::int64_t frames,
                       const std::string& source) {
  check_byte_limit(source, bytes_in(specs) * static_cast<double>(frames),
                   settings.options.byte_limit);
}

}  // namespace surereel::detail::loader
