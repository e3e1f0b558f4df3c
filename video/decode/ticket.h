#pragma once

#include <cstdint>
#include <optional>

#include "av/video_parameters.h"
#include "index/frame_clock.h"

namespace surereel::detail {

enum class Expect : std::uint8_t {
  /// It holds no picture to show, so a decoder's complaint says nothing.
  Nothing,
  /// It completes the picture of the packet before.
  SecondField,
  /// It is lost only if the decoder also reported an error.
  Maybe,
  Picture,
};

/// What is known of a packet, kept while it is inside a decoder. Its number travels through the
/// decoder as the picture's tag. Damage stops at an entry.
struct Ticket : PacketTimes {
  Expect expect = Expect::Maybe;
  /// As `PacketFacts::closed`.
  bool closed = false;
  /// These two are as in `PacketFacts`. Together they say how far damage to it goes.
  bool disposable = false;
  bool leaves_residue = false;
  /// An edit list leaves its picture out.
  bool hidden = false;
  /// Its container, its headers or its decoder found fault with it.
  bool flawed = false;
  /// It may be predicted from pictures that came before its decoder's first packet.
  bool lacks_past = false;
  Presentation presentation{};
  std::optional<PictureHash> hash{};

  [[nodiscard]] bool shows_picture() const { return !hidden && expect >= Expect::Maybe; }
};

/// A picture is passed over only if its reader has said that it does not want it.
enum class Fate : std::uint8_t { Intact, Damaged, Lost, PassedOver };

struct Verdict {
  Ticket ticket;
  Fate fate = Fate::Intact;
  /// A picture that it may be predicted from is damaged or lost.
  bool tainted = false;
};

}  // namespace surereel::detail
