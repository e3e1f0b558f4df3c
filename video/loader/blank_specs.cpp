#include "loader/blank_specs.h"

#include <algorithm>
#include <tuple>

#include "convert/geometry.h"
#include "loader/shared_video.h"

namespace surereel::detail::loader {

FrameSpecs blank_specs(const Settings& settings, const std::string& name, const PendingPart& part,
                       const Stop& stop) {
  constexpr std::int64_t kHalf = 50;
  const std::int64_t count = settings.rows.count;
  const std::int64_t tries = std::min(count, 2 * kHalf);
  const PictureOptions& picture = part.geometry()->picture;
  for (std::int64_t at = 0; at < tries; ++at) {
    const std::int64_t number =
        at < kHalf ? at : kHalf + (at - kHalf) * (count - kHalf) / (tries - kHalf);
    if (stop.poll) stop.poll();
    const Row row = settings.rows.get(number);
    const auto named = std::ranges::find(row, name, &Row::value_type::first);
    if (named == row.end()) continue;
    try {
      SharedVideo video(settings, named->second.source, picture);
      std::ignore = video.open(stop);
      FrameSpecs specs = video.recipe(part.geometry())->specs();
      check_batch_bytes(settings, specs, std::ssize(part.slots) * part.frames(), video.name());
      return specs;
    } catch (const Error&) {
      if (!blames_the_source(std::current_exception()))
        throw;  // Otherwise its own batch reports it.
    }
  }
  if (picture.pixels == Pixels::Yuv) return FrameSpecs(3, {picture.dtype, {0, 0}});
  const int channels = channel_count(picture);
  return {{picture.dtype,
           picture.layout != Layout::HWC ? Shape{channels, 0, 0} : Shape{0, 0, channels}}};
}

}  // namespace surereel::detail::loader
