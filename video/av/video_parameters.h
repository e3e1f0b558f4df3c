#pragma once

#include <optional>

#include "av/demuxer.h"
#include "bitstream/packet_facts.h"
#include "surereel/info.h"

namespace surereel::detail {

/// How a video stream is coded: all that a decoder needs, kept apart from any demuxer.
struct VideoParameters {
  explicit VideoParameters(const AVStream& stream);

  [[nodiscard]] PacketInspector inspector() const;

  av::ParametersPtr parameters;
  Rational time_base;
  std::optional<double> fps;
  Syntax syntax;
};

[[nodiscard]] inline ByteSpan bytes_of(const AVPacket& packet) {
  return {packet.data, static_cast<std::size_t>(packet.size)};
}

[[nodiscard]] inline bool has_flag(const AVPacket& packet, int flag) {
  return (packet.flags & flag) != 0;
}

[[nodiscard]] inline PacketFacts inspect(PacketInspector& inspector, const AVPacket& packet) {
  return inspector.inspect(bytes_of(packet), has_flag(packet, AV_PKT_FLAG_KEY));
}

/// FFmpeg's reading of a packet's headers, for the fields that need its parameter sets.
class HeaderParser {
 public:
  explicit HeaderParser(const VideoParameters& coding);

  void parse(const AVPacket& packet);
  /// Of the last picture parsed.
  [[nodiscard]] std::optional<Size> size() const;
  [[nodiscard]] int order_count() const { return parser_ ? parser_->output_picture_number : 0; }
  [[nodiscard]] bool is_field() const;

 private:
  av::CodecContextPtr context_;
  av::ParserPtr parser_;
};

}  // namespace surereel::detail
