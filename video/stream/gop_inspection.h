#pragma once

#include <atomic>
#include <vector>

#include "av/video_parameters.h"
#include "index/frame_table.h"
#include "io/byte_store.h"

namespace surereel::detail {

/// What is true of a table's GOPs. A sample table gives only the container's word, so each of its
/// GOPs is looked into when it is first used. Threads and forked children share it.
class GopInspection {
 public:
  /// The arguments must outlive it.
  GopInspection(const FrameTable& table, const VideoParameters& video, ByteStore& bytes);

  /// False once decoding is known not to start there.
  [[nodiscard]] bool trusts(std::size_t gop) const { return (notes_[gop] & kFalse) == 0; }
  /// For a GOP whose first packet has turned out to be no entry.
  void distrust(std::size_t gop, Call& call) const;
  /// The last GOP up to this one at which decoding can start.
  [[nodiscard]] std::size_t true_gop_until(std::size_t gop, Call& call) const;
  [[nodiscard]] bool is_true(std::size_t gop, Call& call) const {
    return (notes_on(gop, call) & kFalse) == 0;
  }

  /// Those in force at its first packet, or just before.
  [[nodiscard]] Headers headers_of(std::size_t gop, Call& call) const;
  /// False if its pictures are shown in another order than a table with no reordering says. Only
  /// the first `most_packets` are looked at.
  [[nodiscard]] bool is_in_order(std::size_t gop, Call& call,
                                 PacketNumber most_packets = INT32_MAX) const;
  /// Whether `is_in_order` would say so without reading, and if not, what it may read.
  [[nodiscard]] bool order_is_known(std::size_t gop) const {
    return !order_is_doubtful_ || (notes_[gop] & kInOrder) != 0;
  }
  [[nodiscard]] ByteExtent bytes_to_check_order(std::size_t gop) const;

 private:
  enum Note : std::uint8_t {
    kInspected = 1,
    kFalse = 2,
    kSetsState = 4,
    /// It needs nothing from the packets before.
    kSelfContained = 8,
    kInOrder = 16,
  };

  std::uint8_t notes_on(std::size_t gop, Call& call) const;
  PacketFacts inspect_start(PacketInspector& inspector, PacketNumber packet, Call& call) const;

  const FrameTable& table_;
  const VideoParameters& video_;
  ByteStore& bytes_;
  /// An MP4 keeps its headers in its sample description, unless its first packet has them too.
  bool headers_travel_;
  bool order_is_doubtful_;
  mutable std::vector<std::atomic<std::uint8_t>> notes_;
};

}  // namespace surereel::detail
