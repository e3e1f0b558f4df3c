#include "loader/clip_sound.h"

#include <algorithm>
#include <utility>

#include "audio/audio_range.h"
#include "plan/selection.h"

namespace surereel::detail::loader {
namespace {

/// A byte before the sound of this time, however the streams are interleaved; or -1.
std::int64_t offset_before(const FrameTable& table, double seconds) {
  constexpr double kLead = 3;
  if (table.times_repaired) return -1;
  const FrameNumber frame = std::max(last_frame_until(table, seconds - kLead), 0);
  return table.packets[table.packet_of[frame]].offset;
}

}  // namespace

struct ClipSound::Reader {
  Reader(const StreamIndex& pictures, std::unique_ptr<av::Container> probed, const Options& options,
         Call& call)
      : demuxer(pictures.input(), std::move(probed), {"audio"}, options.pixel_limit, call.source()),
        ranges(demuxer, options, call, pictures.origin()) {}

  av::Demuxer demuxer;
  AudioRangeReader ranges;
};

std::optional<Audio> ClipSound::cut(const StreamIndex& pictures, const Options& options,
                                    const AudioRequest& request, Call& call) {
  if (silent_) return std::nullopt;
  std::shared_ptr<Reader> reader = readers_.take(0);
  if (!reader) {
    auto container = std::make_unique<av::Container>(pictures.input(), call,
                                                     av::Economies{.only_type = "audio"});
    container->probe_streams(options.pixel_limit, call);
    silent_ = av::find_stream(*container, {"audio"}) == nullptr;
    if (silent_) return std::nullopt;
    reader = std::make_shared<Reader>(pictures, std::move(container), options, call);
  }
  const FrameTable& table = pictures.table();
  Audio audio =
      reader->ranges.read(request, 0, call, offset_before(table, request.start.value_or(0))).audio;
  // Its container's index is about as large as the table.
  readers_.put(0, std::move(reader), (std::size_t{1} << 20) + 2 * table.memory_bytes());
  return audio;
}

}  // namespace surereel::detail::loader
