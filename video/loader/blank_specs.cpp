#include "loader/blank_specs.h"

#include "loader/shared_video.h"
#include "surereel/error.h"

namespace surereel::detail::loader {

FrameSpecs blank_specs(const Settings& settings, const Stop& stop) {
  if (!settings.fixed_specs.empty()) return settings.fixed_specs;
  for (std::int64_t source = 0; source < settings.sources.size(); ++source) {
    if (stop.poll) stop.poll();
    try {
      SharedVideo video(settings, source);
      FrameSpecs specs = video.open(stop).recipe().specs();
      check_batch_bytes(settings, specs, settings.clips.batch_size, video.name());
      return specs;
    } catch (const Error& error) {
      if (!blames_the_source(error)) throw;  // Otherwise its own batch reports it.
    }
  }
  const PictureOptions& picture = settings.reading.picture;
  if (picture.pixels == Pixels::Yuv) return FrameSpecs(3, {picture.dtype, {0, 0}});
  const int channels = picture.pixels == Pixels::Gray ? 1 : 3;
  return {{picture.dtype,
           picture.layout != Layout::HWC ? Shape{channels, 0, 0} : Shape{0, 0, channels}}};
}

}  // namespace surereel::detail::loader
