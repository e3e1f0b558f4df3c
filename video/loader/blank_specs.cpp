#include "loader/blank_specs.h"

#include <algorithm>
#include <tuple>

#include "convert/geometry.h"
#include "loader/shared_video.h"

namespace surereel::detail::loader {

FrameSpecs blank_specs(const Settings& settings, const std::string& name, const PendingPart& part,
                       const Stop& stop) {
  constexpr std::int64_t kMostRowsTried = 1000;
  for (std::int64_t number = 0; number < std::min(settings.rows.count, kMostRowsTried); ++number) {
    if (stop.poll) stop.poll();
    const Row row = settings.rows.get(number);
    if (!row.contains(name)) continue;
    try {
      SharedVideo video(settings, row.at(name).source);
      std::ignore = video.open(stop);
      FrameSpecs specs = video.recipe(part.framing())->specs();
      check_batch_bytes(settings, specs, std::ssize(part.slots) * part.frames(), video.name());
      return specs;
    } catch (const Error&) {
      if (!blames_the_source(std::current_exception()))
        throw;  // Otherwise its own batch reports it.
    }
  }
  const PictureOptions& picture = settings.picture;
  if (picture.pixels == Pixels::Yuv) return FrameSpecs(3, {picture.dtype, {0, 0}});
  const int channels = channel_count(picture);
  return {{picture.dtype,
           picture.layout != Layout::HWC ? Shape{channels, 0, 0} : Shape{0, 0, channels}}};
}

}  // namespace surereel::detail::loader
