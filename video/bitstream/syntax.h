#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "bitstream/h264_headers.h"
#include "bitstream/hevc_headers.h"
#include "bitstream/order_count.h"
#include "bitstream/stream_state.h"

// One reader for each codec's packets. Those that are classes remember the pictures before.
namespace surereel::detail {

class H264Reader {
 public:
  /// Reads an avcC record, and returns the bytes in each NAL unit's length.
  int read_record(ByteSpan record);
  [[nodiscard]] PacketFacts read(std::span<const Unit> units, StreamState& state);

 private:
  /// Returns false for a second field, or a picture that only repeats another.
  bool follow(const h264::Slice& slice, bool recovers, PacketFacts& facts);
  std::int64_t order_of(const h264::Slice& slice);
  void follow_refresh(const h264::Slice& slice, std::optional<std::int64_t> frames_to_refresh,
                      PacketFacts& facts);

  h264::ParameterSets sets_;
  /// Empty until a picture has been read.
  std::optional<std::int64_t> reference_frame_num_;
  std::int64_t last_frame_num_ = 0;
  std::int64_t frames_ = 0;
  std::int64_t reference_order_ = 0;
  std::int64_t highest_order_ = 0;
  /// Those of the last pictures since the counts started again.
  std::vector<std::int64_t> recent_orders_;
  std::int64_t period_ = 0;
  /// The last picture's `SequenceFacts::shape`.
  std::size_t shape_ = 0;
  bool last_unreferenced_ = false;
  /// The last entry's order, and whether a picture that is shown after it has lacked a reference.
  std::int64_t entry_order_ = 0;
  bool broken_ = false;
  /// No picture that is still to come can have a lower order, unless the counts start again.
  std::optional<std::int64_t> least_order_;
  /// The frame_num that completes an intra refresh, and whether a picture of it is missing.
  std::optional<std::int64_t> refresh_end_;
  bool refresh_broken_ = false;
  /// Whether a field that has no partner yet is a bottom one.
  std::optional<bool> lone_field_;
};

class HevcReader {
 public:
  /// Reads an hvcC record, and returns the bytes in each NAL unit's length.
  int read_record(ByteSpan record);
  [[nodiscard]] PacketFacts read(std::span<const Unit> units, StreamState& state);

 private:
  void follow(const hevc::Slice& slice, PacketFacts& facts);
  /// Whether a decoder that trusts the SPS has already given a picture that is shown after this.
  [[nodiscard]] bool comes_too_late(std::int64_t order, const hevc::Sps& sps) const;

  hevc::ParameterSets sets_;
  /// The order counts of the pictures that may be referred to.
  std::vector<std::int64_t> held_;
  /// The ranks of the last pictures to be shown, as many as a decoder can hold.
  std::vector<std::int64_t> recent_;
  std::int64_t base_order_ = 0;
  std::int64_t period_ = 0;
  bool sequence_ended_ = false;
  bool saw_entry_ = false;
  /// It has started again where there was no entry, so references are bound to be missing.
  bool awaits_entry_ = false;
};

class Mpeg2Reader {
 public:
  [[nodiscard]] PacketFacts read(std::span<const Unit> units, StreamState& state);

 private:
  Anchors anchors_;
  std::optional<std::uint64_t> anchor_order_;
  /// A picture has loaded quantiser matrices, which last until the next sequence header.
  bool own_matrices_ = false;
  bool lone_field_ = false;
};

class Mpeg4Reader {
 public:
  [[nodiscard]] PacketFacts read(std::span<const Unit> units, StreamState& state);

 private:
  /// A video object plane, which is MPEG-4's word for a picture.
  struct Vop {
    ByteSpan bytes;
    bool intra = false;
    bool bidirectional = false;
    /// If not it is a bare header, and the decoder gives nothing for it.
    bool coded = true;
    bool readable = true;
    /// Seconds and ticks, from a base that a B-picture shares with the anchor before it.
    std::pair<int, std::uint64_t> time{};
  };

  void read_layer(const Unit& layer);
  [[nodiscard]] Vop read_vop(const Unit& unit) const;
  /// Leaves in `vops` those that are decoded in this packet's turn, and returns their bytes if
  /// that is not the whole packet, which starts at `start`.
  ByteSpan unpack(std::vector<Vop>& vops, const std::uint8_t* start);

  Anchors anchors_;
  int time_bits_ = 0;
  std::optional<std::pair<int, std::uint64_t>> anchor_time_;
  bool denies_reordering_ = false;
  bool interlaced_ = false;
  /// The B-picture that waits for its turn, and the one whose turn it is.
  std::string waiting_;
  std::string due_;
  /// The last anchor was not coded, which may make FFmpeg pass over the B-pictures after it.
  bool after_repeat_ = false;
  /// Pictures have stopped coming out with their own packets' tags, or in their own order.
  bool disordered_ = false;
};

[[nodiscard]] PacketFacts inspect_low_delay(Syntax syntax, ByteSpan packet, Size size);
[[nodiscard]] PacketFacts inspect_vp8(ByteSpan packet);
/// A superframe lists the sizes of its frames at its end.
[[nodiscard]] std::vector<ByteSpan> vp9_frames(ByteSpan packet);
[[nodiscard]] PacketFacts inspect_vp9(ByteSpan packet);
[[nodiscard]] PacketFacts inspect_av1(ByteSpan packet, StreamState& state);

}  // namespace surereel::detail
