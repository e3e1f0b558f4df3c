#pragma once

// Note: passing over pictures with no index
//
// A reader that wants every tenth frame need not decode a picture that is unwanted and that nothing
// depends on. But it must say so when the packet comes, before the picture has a number. So the
// packets after it are read first: its number is that of all the pictures that are shown before it,
// whether they have been given, are in the decoder, or are still ahead.
//
// Invariant: a picture that is passed over still comes in its place, with no pixels. So a wrong
// forecast can lose a frame, which the caller sees, and never renumbers one.

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "decode/decode_run.h"

namespace surereel::detail {

/// What is foreseen of a picture.
struct Prospect {
  /// How many come before it.
  std::int64_t number = 0;
  /// The container's times for it and for the next, where they can be trusted.
  std::optional<double> time{};
  std::optional<double> next_time{};
};
using PictureFilter = std::function<bool(const Prospect&)>;

/// Supplies a run's packets from a demuxer, and keeps account of the pictures that are to come.
class Skipper {
 public:
  Skipper(av::Demuxer& demuxer, const DecodeRun& run) : demuxer_(demuxer), run_(run) {}

  /// The next packet, which lasts until the next call, or null at the end. With `looks_ahead`,
  /// enough after it are read for `prospect_of`.
  [[nodiscard]] const AVPacket* read(bool looks_ahead, Call& call);
  /// That packet's.
  [[nodiscard]] std::int64_t number() const {
    return demuxer_.packets_given() - std::ssize(ahead_) - 1;
  }
  [[nodiscard]] bool at_end(Call& call) { return ahead_.empty() && demuxer_.peek(call) == nullptr; }
  /// For the last packet. Empty if its place is in any doubt.
  [[nodiscard]] std::optional<Prospect> prospect_of(const Ticket& ticket, Rational time_base) const;

  /// For each packet that holds a picture to show, whether it is sent or passed over.
  void expect(const Ticket& ticket, bool passed_over);
  /// Appends those passed over that are shown before `picture`, and then it. With none, all.
  void give(std::optional<Picture> picture, std::deque<Picture>& out);

 private:
  struct Ahead {
    av::PacketPtr packet;
    Ticket ticket;
  };
  struct Expected {
    Ticket ticket;
    bool passed_over;
  };

  av::Demuxer& demuxer_;
  const DecodeRun& run_;
  av::PacketPtr packet_ = av::make_packet();
  /// It has seen all that are ahead.
  std::optional<PacketInspector> inspector_;
  std::deque<Ahead> ahead_;
  /// In the order in which they are shown.
  std::vector<Expected> expected_;
  std::optional<Ticket> last_given_;
  std::int64_t given_ = 0;
};

}  // namespace surereel::detail
