#pragma once

#include "av/video_parameters.h"
#include "index/known_table.h"
#include "io/byte_store.h"

namespace surereel::detail {

/// Answers questions about a table's GOPs, whatever made it. What its notes leave unchecked is read
/// from the file, once, and noted. It is a view, which its arguments must outlive.
class GopInspection {
 public:
  GopInspection(const KnownTable& known, const VideoParameters& video, ByteStore& bytes)
      : known_(known), table_(known.table()), video_(video), bytes_(bytes) {}

  [[nodiscard]] const FrameTable& table() const noexcept { return table_; }

  /// False once decoding is known not to start there.
  [[nodiscard]] bool trusts(std::size_t gop) const {
    return (known_.notes_on(gop) & kFalseEntry) == 0;
  }
  /// For a GOP whose first packet has turned out to be no entry.
  void distrust(std::size_t gop, Call& call) const;
  /// The last GOP up to this one at which decoding can start.
  [[nodiscard]] std::size_t true_gop_until(std::size_t gop, Call& call) const;
  [[nodiscard]] bool is_true(std::size_t gop, Call& call) const {
    return (check_entry(gop, call) & kFalseEntry) == 0;
  }

  /// Those in force at its first packet, or just before.
  [[nodiscard]] const Headers& headers_of(std::size_t gop, Call& call) const;
  /// False if its pictures are shown in another order than the table says. Only the first
  /// `most_packets` are looked at.
  [[nodiscard]] bool is_in_order(std::size_t gop, Call& call,
                                 PacketNumber most_packets = INT32_MAX) const;
  /// Whether `is_in_order` would say so without reading, and if not, what it may read.
  [[nodiscard]] bool order_is_known(std::size_t gop) const {
    return (known_.notes_on(gop) & kOrderUnchecked) == 0;
  }
  [[nodiscard]] ByteExtent bytes_to_check_order(std::size_t gop) const;

 private:
  /// Returns its notes.
  std::uint32_t check_entry(std::size_t gop, Call& call) const;
  [[nodiscard]] const Headers& known_headers(std::size_t gop) const;
  PacketFacts inspect_start(PacketInspector& inspector, PacketNumber packet, Call& call) const;

  const KnownTable& known_;
  const FrameTable& table_;
  const VideoParameters& video_;
  ByteStore& bytes_;
};

/// A container keeps a stream's headers in its own, unless the first packet has them too. Then any
/// keyframe may change them. A stream that was cut at an open keyframe does not show which it is.
[[nodiscard]] inline bool sets_travel(const VideoParameters& video) {
  return video.first_facts.has_headers ||
         (has_nal_units(video.syntax) && !video.first_facts.closed);
}

/// The same of those, or of a message that gives the transfer function.
[[nodiscard]] inline bool headers_travel(const VideoParameters& video) {
  return has_units(video.syntax) && (sets_travel(video) || video.first_state.transfer != 0);
}

/// Whether a keyframe needs nothing from any packet but the stream's first.
[[nodiscard]] inline bool is_self_contained(const PacketFacts& key, const VideoParameters& video) {
  return key.entry && (key.has_headers || !sets_travel(video)) &&
         (key.closed || video.first_state.transfer == 0);
}

}  // namespace surereel::detail
