// The parts of MP4, Matroska and AVI that are read without FFmpeg are safe on any bytes.
#include <tuple>

#include "bitstream/inspector.h"
#include "bitstream/matroska_blocks.h"
#include "bitstream/mp4_timing.h"
#include "bitstream/skim.h"
#include "bitstream/stated_length.h"
#include "fuzz/require.h"

namespace surereel::fuzz {
namespace {

void check_timing(detail::ByteSpan file) {
  // The sample counts of the seeds, which FFmpeg would supply.
  for (const std::size_t samples : {1, 60}) {
    for (const std::uint32_t track : {1, 2}) {
      const auto timing = detail::read_track_timing(detail::BoxWalk(file), track, samples);
      if (!timing) continue;
      require(timing->composition_offsets.empty() || timing->composition_offsets.size() == samples);
      require(timing->last_duration >= 0);
    }
  }
}

/// Each payload is skimmed as every codec, and must give the facts that all of it gives.
void check_blocks(detail::ByteSpan file) {
  using namespace detail;
  const auto read = [&](std::int64_t offset, std::span<std::uint8_t> into) {
    require(offset >= 0 && offset + std::ssize(into) <= std::ssize(file));
    std::ranges::copy(file.subspan(offset, into.size()), into.begin());
    return into.size();
  };
  static_cast<void>(
      MatroskaBlocks(read, std::ssize(file)).for_each([&](const MatroskaBlock& block) {
        const ByteSpan whole = file.subspan(block.payload.begin, block.payload.size());
        for (const Syntax syntax :
             {Syntax::H264, Syntax::Hevc, Syntax::Vp8, Syntax::Vp9, Syntax::Av1}) {
          // A record that says only that units have lengths.
          PacketInspector of_whole(syntax, {.record = std::string("\1\1\1\1")});
          PacketInspector of_parts = of_whole;
          std::vector<std::uint8_t> parts(whole.size(), 0xA5);
          skim(syntax, of_whole.length_size(), parts, [&](ByteSpan part) {
            const std::ptrdiff_t place = part.data() - parts.data();
            std::ranges::copy(whole.subspan(place, part.size()), parts.begin() + place);
          });
          const auto summary = [](const PacketFacts& facts) {
            return std::tuple(facts.pictures, facts.rank, facts.entry, facts.mangled,
                              facts.disposable);
          };
          require(summary(of_whole.inspect(whole, true)) == summary(of_parts.inspect(parts, true)));
          require(of_whole.headers() == of_parts.headers());
        }
        return true;
      }));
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
    require(box.type().empty() || box.whole().size() >= box.left() + 8);
  }
  check_timing(rest);
  check_blocks(rest);
  static_cast<void>(surereel::detail::ends_inside_a_block(rest, 1));
  return 0;
}
