#pragma once

#include <filesystem>
#include <functional>

#include "av/dictionary.h"
#include "av/handles.h"
#include "base/call.h"
#include "os/staged_file.h"

namespace surereel::detail {

/// FFmpeg takes an MP4 for broken if a picture is shown so many ticks after it is decoded.
inline constexpr std::int64_t kLongestMp4Wait = 1 << 28;

/// An open encoder, and the stream that its packets go to.
struct OutputStream {
  av::CodecContextPtr encoder;
  AVStream* stream = nullptr;
};

/// Sends a frame, or null to drain the encoder, and hands over the packets that come of it.
void encode(AVCodecContext& encoder, const AVFrame* frame, const std::string& name,
            const std::function<void(av::PacketPtr)>& sink);

/// One file being written. Once a write has failed, it cannot be finished.
class Muxer {
 public:
  /// The container must be one that can hold a stream of this type.
  explicit Muxer(const std::filesystem::path& path, AVMediaType type = AVMEDIA_TYPE_VIDEO);

  [[nodiscard]] const AVOutputFormat& container() const noexcept { return *context_->oformat; }

  /// An unopened encoder that prints nothing.
  [[nodiscard]] av::CodecContextPtr make_encoder(const AVCodec& codec) const;
  /// Opens the encoder. `settings` says what it was asked to do, for the error if it will not.
  [[nodiscard]] OutputStream add_stream(av::CodecContextPtr encoder, const av::OptionMap& options,
                                        const std::string& settings, Call& call);
  /// For packets that are copied from this stream.
  [[nodiscard]] AVStream& add_stream(const AVStream& source);
  void set_comment(const std::string& text);
  /// After the last `add_stream`. Options that the container lacks are ignored.
  void start(Call& call, av::OptionMap options = {});
  /// `tick` is the unit of the packet's times.
  void write(AVPacket& packet, AVRational tick, const AVStream& stream, const Call& call);
  /// Puts the file in its place, unless `last_step` throws when it is given the finished file.
  void finish(Call& call, const std::function<void(const std::filesystem::path&)>& last_step = {});

 private:
  static void free_output(AVFormatContext* context);
  void require_written(int status, const Call& call);

  // First, so that a bad extension is refused before anything is created.
  const AVOutputFormat& format_;
  StagedFile file_;
  av::Handle<AVFormatContext, free_output> context_;
  int failure_ = 0;
};

}  // namespace surereel::detail
