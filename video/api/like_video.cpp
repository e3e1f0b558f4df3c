#include "api/like_video.h"

#include <cmath>

#include "api/overwrite_guard.h"
#include "api/setup.h"
#include "surereel/error.h"

namespace surereel::detail {

LikeVideo::LikeVideo(const std::filesystem::path& destination, const WriterOptions& options,
                     const Stop& stop, Call& call)
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
    : writer_(options), source_(*options.like), options_(options.like_options) {
  // Whatever reads its frames has warned of them.
  options_.on_warning = [](const Warning& /*warning*/) {};
  options_.picture = {};
  if (!options_.timeout) options_.timeout = options.timeout;
  Call reading(call, source_.name(), call.counters());
  OverwriteGuard({&destination, 1}).check(source_, options_, reading);
  input_ = av::open_input(source_, options_, reading);
  if (!input_.seekable()) {
    throw UnsupportedError(source_.name(),
                           "it cannot seek, so it cannot be read again as `like`; give fps or pts");
  }
  info_ = info(source_, options_, stop);
}

double LikeVideo::pixel_aspect(Size size) const {
  return info_.height == size.height && info_.width == size.width ? info_.pixel_aspect.value_or(0)
                                                                  : 0;
}

void LikeVideo::index(Call& call) {
  if (!times_.empty()) return;
  Call reading(call, source_.name(), call.counters());
  const auto index = open_index(input_, options_, prepare_to_read(options_, reading), reading);
  info_ = describe_indexed(*index, *index->open_demuxer(av::Probing::Always, reading));
  times_ = index->table().times;
  clock_origin_ = index->origin();
  truncated_ = index->table().truncated;
}

bool LikeVideo::has_constant_rate() const {
  // Each end may have been rounded to a millisecond.
  constexpr double kTolerance = 0.00105;
  const double fps = info_.fps.value_or(0);
  for (std::size_t frame = 0; frame < times_.size(); ++frame) {
    const double off = times_[frame] - times_.front() - static_cast<double>(frame) / fps;
    if (!(std::abs(off) < kTolerance)) return false;
  }
  return true;
}

std::unique_ptr<SoundSource> LikeVideo::sound(double origin, double start,
                                              const AVOutputFormat& container, Call& call) {
  if (options_.clock != ClockOrigin::File) index(call);
  const Encoding& asked = writer_.audio;
  const SoundSettings settings{.encoding = asked,
                               .lossless = writer_.lossless,
                               .may_copy = asked.codec.empty() && asked.options.empty()};
  Call reading(call, source_.name(), call.counters());
  return carry_sound(input_, {origin + clock_origin_, start + clock_origin_, HUGE_VAL, truncated_},
                     settings, container, options_, reading);
}

}  // namespace surereel::detail
