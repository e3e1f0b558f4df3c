#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "decode/picture_ledger.h"
#include "decode/run_decoder.h"

namespace surereel::detail {

struct Picture : Verdict {
  /// Null if it is lost. It has the colour tags that are in force for it.
  av::FramePtr frame;
};

/// Decodes consecutive packets of a stream, from its start or from a GOP's. Wherever a decoder's
/// past could show in the pictures, it changes to one that has none. So a run that starts at a GOP
/// gives what a run from the start does.
class DecodeRun {
 public:
  /// `headers` are those in force at the first packet. The references must outlive it.
  DecodeRun(const VideoParameters& video, const Headers& headers, const DecoderSettings& settings,
            const DecoderPool& pool);

  /// The one loop that drives a decoder. It gives the next picture to be shown, lost ones included,
  /// or nothing at the end. When it needs a packet it calls `feed`, which deals with one by the
  /// next two functions, or returns false so that the pictures still inside come out.
  [[nodiscard]] std::optional<Picture> next(const std::function<bool()>& feed, Call& call);
  /// Every packet must be inspected in turn. One that is disposable need not then be sent.
  [[nodiscard]] PacketFacts inspect(const AVPacket& packet);
  void send(const AVPacket& packet, const PacketFacts& facts, Ticket ticket, Call& call);
  /// Gives the decoder back to the pool, if that is safe. The run cannot go on afterwards.
  void retire() { decoder_.retire(!saw_trouble()); }

  /// Whether the fault is in this picture alone, and it was the last sent. If the file ends there,
  /// and may end inside a packet, it is truncated and the picture is no frame.
  [[nodiscard]] bool may_be_cut_short(const Verdict& picture) const;
  /// Whether the present decoder started too late for this picture, which may then be lost.
  [[nodiscard]] bool precedes_first_entry(const Ticket& ticket) const;
  /// The last packet held only the first field of its picture.
  [[nodiscard]] bool awaits_field() const noexcept { return awaits_field_; }
  [[nodiscard]] bool owes_losses() const noexcept { return ledger_.owes_losses(); }
  [[nodiscard]] bool finished() const noexcept { return finished_; }
  [[nodiscard]] bool saw_trouble() const noexcept { return ledger_.saw_trouble(); }
  [[nodiscard]] int threads() const noexcept { return decoder_.settings().threads; }
  [[nodiscard]] std::size_t memory_bytes() const noexcept { return decoder_.memory_bytes(); }
  [[nodiscard]] const VideoParameters& video() const noexcept { return video_; }
  [[nodiscard]] const PacketInspector& inspector() const noexcept { return inspector_; }

 private:
  /// What the present decoder has had and given.
  struct Progress {
    std::int64_t first_packet = 0;
    /// The first packet from which its pictures are exact.
    std::optional<Ticket> first_entry{};
    bool gave_picture = false;
    bool gave_intra = false;
  };

  [[nodiscard]] std::optional<Picture> receive();
  void drain(Call& call);
  void take(DecoderOutput output);
  [[nodiscard]] bool lacks_past(const Ticket& ticket) const;

  const VideoParameters& video_;
  PacketInspector inspector_;
  RunDecoder decoder_;
  Progress progress_;
  PictureLedger ledger_;
  /// One for each picture that is waiting in the ledger.
  std::deque<av::FramePtr> frames_;
  std::int64_t last_picture_ = -1;
  bool awaits_field_ = false;
  bool finished_ = false;
};

/// By the packet's own properties.
[[nodiscard]] Ticket ticket_for(std::int64_t number, const AVPacket& packet,
                                const PacketFacts& facts);

}  // namespace surereel::detail
