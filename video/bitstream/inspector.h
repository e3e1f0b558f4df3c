#pragma once

#include "bitstream/syntax.h"

namespace surereel::detail {

/// Reads the packets of one stream in order, and keeps what outlasts each. It is safe on any bytes.
class PacketInspector {
 public:
  /// At the start of a stream, `headers` has only a record. `size` is for a codec that leaves
  /// that to its container.
  PacketInspector(Syntax syntax, const Headers& headers, Size size = {});

  [[nodiscard]] PacketFacts inspect(ByteSpan packet, bool flagged_key);
  /// For a container that changes its codec record in mid-stream.
  void replace_record(ByteSpan record);

  /// What is in force after the last packet.
  [[nodiscard]] Headers headers() const;
  [[nodiscard]] const StreamState& state() const noexcept { return state_; }
  [[nodiscard]] const std::string& record() const noexcept { return record_; }
  [[nodiscard]] Syntax syntax() const noexcept { return syntax_; }
  /// The bytes in each NAL unit's length, or 0 where start codes part the units.
  [[nodiscard]] int length_size() const noexcept { return length_size_; }

 private:
  [[nodiscard]] PacketFacts read(ByteSpan packet, bool flagged_key);
  [[nodiscard]] PacketFacts read_units(ByteSpan packet);

  Syntax syntax_;
  Size size_;
  std::string record_;
  int length_size_ = 0;
  StreamState state_;
  H264Reader h264_;
  HevcReader hevc_;
  Mpeg2Reader mpeg2_;
  Mpeg4Reader mpeg4_;
  std::int64_t packets_ = 0;
  /// How often a change of headers has started the order again.
  std::int64_t period_ = 0;
  /// As it was at the last entry, or else at the first picture.
  std::optional<SequenceFacts> entered_;
};

}  // namespace surereel::detail
