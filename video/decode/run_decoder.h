#pragma once

// Note: faults that outlast their GOP
//
// A decoder that has met a fault may spoil the intact GOPs after it, without a word. So a new one
// takes over at the next entry. But the fault may be reported only after that entry was sent, since
// threads run ahead and a flag comes out with its picture. So the packets from each entry on are
// kept until its picture comes, by when all that is shown before it has been heard of:
//
//     sent    P8 (fails)  I9  P10           P11            I9  P10  P11, to a new decoder
//     given                   P8 (flagged)  I9 (not used)           I9   P10
//
// Invariant: no picture comes from a decoder that met a fault before that picture's entry.

#include <deque>
#include <optional>
#include <vector>

#include "decode/decoder_pool.h"
#include "decode/ticket.h"

namespace surereel::detail {

/// The decoder that a run has at present. It is leased at the first packet after a `retire`.
class RunDecoder {
 public:
  /// The references must outlive it.
  RunDecoder(const VideoParameters& video, const DecoderSettings& settings, const DecoderPool& pool)
      : video_(video), settings_(settings), pool_(pool) {}

  /// `inspector` has just read the packet.
  [[nodiscard]] DecoderOutput decode(const AVPacket& packet, const PacketFacts& facts,
                                     const Ticket& ticket, const PacketInspector& inspector,
                                     Call& call);
  /// As `Decoder::drain`. It must then be retired.
  [[nodiscard]] DecoderOutput drain(bool unvouched, Call& call);
  /// Gives it back to the pool, if `reusable` and if nothing of its past can show.
  void retire(bool reusable);

  [[nodiscard]] bool is_leased() const noexcept { return leased_.decoder != nullptr; }
  /// Whether it is known to need replacing at the next entry.
  [[nodiscard]] bool is_spoiled() const noexcept { return past_.first_fault.has_value(); }
  [[nodiscard]] const DecoderSettings& settings() const noexcept { return settings_; }
  [[nodiscard]] std::size_t memory_bytes() const noexcept { return leased_.bytes; }

 private:
  /// A packet, and if a decoder may have to start at it, what that needs.
  struct Input {
    Ticket ticket;
    av::PacketPtr packet;
    Headers headers{};
    bool grain = false;
  };
  /// What the present decoder has had.
  struct Past {
    Headers headers;
    bool same_headers = true;
    /// It gives nothing for its first entry's leading pictures, which the last decoder gave.
    bool took_over = false;
    std::optional<Ticket> first_entry{};
    /// The numbers of those leading pictures, whose faults say nothing.
    std::vector<std::int64_t> leading{};
    /// The number of the earliest packet that may have harmed it.
    std::optional<std::int64_t> first_fault{};
    /// A flag that has yet to come out may be the only sign of a residue.
    bool may_hide_fault = false;
  };

  void send(Input input, DecoderOutput& output, Call& call);
  /// Returns whether a new decoder has taken over.
  bool take(DecoderOutput given, DecoderOutput& output, Call& call);
  void note_fault(std::int64_t number);
  [[nodiscard]] bool is_leading(std::int64_t number) const;
  /// Lets go of the kept entries up to this picture's, or with none, of all. Returns whether a
  /// new decoder has taken over at one of them.
  bool settle(std::optional<std::int64_t> picture, DecoderOutput& output, Call& call);

  const VideoParameters& video_;
  DecoderSettings settings_;
  const DecoderPool& pool_;
  PooledDecoder leased_;
  Past past_;
  /// From the oldest entry whose picture has yet to come.
  std::deque<Input> kept_;
  av::PacketPtr outgoing_ = av::make_packet();
  /// The last one but one, for the next input.
  av::PacketPtr spare_;
};

}  // namespace surereel::detail
