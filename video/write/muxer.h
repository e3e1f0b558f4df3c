#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "av/dictionary.h"
#include "av/handles.h"
#include "base/call.h"
#include "os/staged_file.h"

namespace surereel::detail {

/// An open encoder, and the stream that its packets go to.
struct OutputStream {
  av::CodecContextPtr encoder;
  AVStream* stream = nullptr;
  /// Of the pictures inside the encoder, by their times. Encoders do not hand them on.
  std::map<std::int64_t, std::int64_t> durations{};
};

/// One file being written.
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
  void set_comment(const std::string& text);
  /// After the last `add_stream`. Options that the container lacks are ignored.
  void start(Call& call, av::OptionMap options = {});
  /// Null drains the encoder.
  void encode(OutputStream& output, const AVFrame* frame, Call& call);
  /// Puts the file in its place, unless `check` throws when it is given the finished file.
  void finish(Call& call, const std::function<void(const std::filesystem::path&)>& check = {});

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
