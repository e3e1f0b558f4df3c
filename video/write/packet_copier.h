#pragma once

#include "write/carried_sound.h"

namespace surereel::detail {

/// Whether the packets of the demuxer's audio stream play as they should in that container.
[[nodiscard]] bool can_copy_packets(av::Demuxer& demuxer, const AVOutputFormat& container,
                                    Call& call);

/// Copies the packets of a stretch of sound as they are, with the one before it, which a decoder
/// needs in order to start.
class PacketCopier final : public CarriedSound {
 public:
  /// The demuxer is at the start of an audio stream.
  PacketCopier(std::unique_ptr<av::Demuxer> demuxer, const SoundSpan& span, const Options& options,
               Call& call);

  void open(Muxer& muxer, Call& call) override;
  void write_until(double seconds, Call& call) override;
  void write_rest(double end, Call& call) override;

 private:
  /// Gives the packet its time in the new file, in samples.
  void read_next(Call& call);
  [[nodiscard]] double seconds_at(std::int64_t sample) const;

  int rate_;
  Muxer* muxer_ = nullptr;
  const AVStream* stream_ = nullptr;
  av::PacketPtr next_ = av::make_packet();
  bool ended_ = false;
  /// Of the last packet that was read.
  std::optional<std::int64_t> last_start_;
  std::int64_t last_end_ = 0;
  /// Added to the source's times.
  std::int64_t shift_;
};

}  // namespace surereel::detail
