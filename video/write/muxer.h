#pragma once

#include <filesystem>

#include "av/dictionary.h"
#include "av/handles.h"
#include "base/call.h"
#include "os/staged_file.h"

namespace surereel::detail {

/// An open encoder, and the stream that its packets go to.
struct OutputStream {
  av::CodecContextPtr encoder;
  AVStream* stream = nullptr;
};

/// One file being written.
class Muxer {
 public:
  explicit Muxer(const std::filesystem::path& path);

  [[nodiscard]] const AVOutputFormat& container() const noexcept { return *context_->oformat; }

  /// An unopened encoder that prints nothing.
  [[nodiscard]] av::CodecContextPtr make_encoder(const AVCodec& codec) const;
  /// Opens the encoder. `settings` says what it was asked to do, for the error if it will not.
  [[nodiscard]] OutputStream add_stream(av::CodecContextPtr encoder, const av::OptionMap& options,
                                        const std::string& settings, Call& call);
  /// After the last `add_stream`.
  void start(Call& call);
  /// Null drains the encoder.
  void encode(OutputStream& output, const AVFrame* frame, Call& call);
  /// Puts the file in its place.
  void finish(Call& call);

 private:
  static void free_output(AVFormatContext* context);
  void require_written(int status, Call& call) const;

  // First, so that a bad extension is refused before anything is created.
  const AVOutputFormat& format_;
  StagedFile file_;
  av::Handle<AVFormatContext, free_output> context_;
  av::PacketPtr packet_ = av::make_packet();
};

}  // namespace surereel::detail
