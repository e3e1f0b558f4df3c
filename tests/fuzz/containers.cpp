// The parts of MP4, Matroska and AVI that are read without FFmpeg are safe on any bytes.
#include "bitstream/mp4_timing.h"
#include "bitstream/stated_length.h"
#include "fuzz/require.h"

namespace surereel::fuzz {
namespace {

void check_moov(detail::ByteSpan moov) {
  // The sample counts of the seeds, which FFmpeg would supply.
  for (const std::size_t samples : {1, 60}) {
    for (const std::uint32_t track : {1, 2}) {
      const auto timing = detail::read_track_timing(detail::BoxWalk(moov), track, samples);
      if (!timing) continue;
      require(timing->composition_offsets.empty() || timing->composition_offsets.size() == samples);
      require(timing->last_duration >= 0);
    }
  }
}

}  // namespace
}  // namespace surereel::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace surereel::fuzz;
  const surereel::detail::ByteSpan rest(data, size);
  require(surereel::detail::stated_length(rest).value_or(0) >= 0);
  for (surereel::detail::BoxWalk file(rest); file.left() > 0;) {
    const surereel::detail::BoxWalk box = file.next();
    require(box.left() >= 0 && box.extent().end <= std::ssize(rest));
    if (box.type() != "moov") continue;
    const auto body = rest.subspan(box.extent().begin, box.left());
    check_moov(std::vector(body.begin(), body.end()));  // a copy, so that ASan sees its end
  }
  return 0;
}
