#include "write/muxer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <string_view>

#include "av/codec_context.h"
#include "surereel/error.h"
#include "write/encoder_choice.h"
#include "write/pixel_choice.h"

namespace surereel::detail {
namespace {

bool has_colour_tags(const AVStream* stream) {
  const AVCodecParameters& tags = *stream->codecpar;
  return tags.color_space != AVCOL_SPC_UNSPECIFIED || tags.color_range == AVCOL_RANGE_JPEG ||
         tags.color_primaries != AVCOL_PRI_UNSPECIFIED || tags.color_trc != AVCOL_TRC_UNSPECIFIED;
}

/// Hides this muxer's notices, such as one for each MP4 whose index is moved, and keeps its
/// warnings. A format context has no `log_level_offset`, so one that only demuxers read serves.
void hide_notices(AVFormatContext& context) {
  static const AVClass kQuieter = [] {
    AVClass quieter = *avformat_get_class();
    quieter.version = LIBAVUTIL_VERSION_INT;  // the copy has only the fields of these headers
    quieter.log_level_offset_offset = offsetof(AVFormatContext, max_ts_probe);
    return quieter;
  }();
  context.av_class = &kQuieter;
  context.max_ts_probe = AV_LOG_VERBOSE - AV_LOG_INFO;
}

}  // namespace

void encode(AVCodecContext& encoder, const AVFrame* frame, const std::string& name,
            const std::function<void(av::PacketPtr)>& sink) {
  int status = avcodec_send_frame(&encoder, frame);
  while (status >= 0) {
    av::PacketPtr packet = av::make_packet();
    status = avcodec_receive_packet(&encoder, packet.get());
    if (status >= 0) sink(std::move(packet));
  }
  if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
  throw UnsupportedError(name, fmt::format("{} failed ({}); try another codec", encoder.codec->name,
                                           av::error_text(status)));
}

Muxer::Muxer(const std::filesystem::path& path, AVMediaType type)
    : format_(choose_container(path.string(), type)),
      file_(path),
      context_(av::allocated(avformat_alloc_context())) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): not const before FFmpeg 5
  context_->oformat = const_cast<AVOutputFormat*>(&format_);
  context_->url = av::allocated(av_strdup(("file:" + file_.path().string()).c_str()));
  hide_notices(*context_);
  // Before FFmpeg 6.1, Matroska would move the pictures later by the audio encoder's priming.
  if (is_matroska(format_)) context_->avoid_negative_ts = 0;
  // Old versions call FLAC and Opus in an MP4 experimental. In QuickTime, this would change tags.
  if (is_one_of(format_, {"mp4"})) context_->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
  const int status = avio_open(&context_->pb, context_->url, AVIO_FLAG_WRITE);
  if (status < 0) throw_system_error(path.string(), AVUNERROR(status));
}

void Muxer::free_output(AVFormatContext* context) {
  avio_closep(&context->pb);
  avformat_free_context(context);
}

av::CodecContextPtr Muxer::make_encoder(const AVCodec& codec) const {
  av::CodecContextPtr encoder(av::allocated(avcodec_alloc_context3(&codec)));
  encoder->log_level_offset = av::kQuietLogOffset;
  // That does not reach x264's messages in FFmpeg 4.2. Other encoders have no such option.
  av_opt_set(encoder.get(), "x264opts", "log=-1", AV_OPT_SEARCH_CHILDREN);
  if ((format_.flags & AVFMT_GLOBALHEADER) != 0) encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  // AVI has no presentation times, so reordered pictures would be shown late.
  if (std::string_view(format_.name) == "avi") encoder->max_b_frames = 0;
  return encoder;
}

OutputStream Muxer::add_stream(av::CodecContextPtr encoder, const av::OptionMap& options,
                               const std::string& settings, Call& call) {
  const std::string name = encoder->codec->name;
  av::Dictionary dictionary(options);
  // Set apart from opening, where a bad value crashes FFmpeg 4.3's clean-up.
  int status = av_opt_set_dict2(encoder.get(), dictionary.address(), AV_OPT_SEARCH_CHILDREN);
  if (status >= 0) status = avcodec_open2(encoder.get(), nullptr, nullptr);
  if (status == AVERROR(ENOMEM)) throw std::bad_alloc();
  if (status < 0) {
    std::string given;
    for (const auto& [key, value] : options) given += fmt::format(", {}={}", key, value);
    throw std::invalid_argument(
        fmt::format("{}: {} refuses {}{} ({}); change these or use another codec", call.source(),
                    name, settings, given, av::error_text(status)));
  }
  for (const auto& [key, value] : dictionary.left_of(options)) {
    call.warn(WarningCode::Encoder,
              fmt::format(R"({} has no option "{}"; it is ignored)", name, key));
  }
  AVStream* stream = av::allocated(avformat_new_stream(context_.get(), nullptr));
  if (avcodec_parameters_from_context(stream->codecpar, encoder.get()) < 0) throw std::bad_alloc();
  // The encoder's tag is NUT's. With none, the muxer picks its own.
  if (encoder->codec_id == AV_CODEC_ID_RAWVIDEO && is_mp4(format_) &&
      is_quicktime_raw(encoder->pix_fmt)) {
    stream->codecpar->codec_tag = 0;
  }
  stream->time_base = encoder->time_base;
  stream->sample_aspect_ratio = encoder->sample_aspect_ratio;
  if (encoder->codec_type == AVMEDIA_TYPE_VIDEO) stream->avg_frame_rate = encoder->framerate;
  return {std::move(encoder), stream};
}

AVStream& Muxer::add_stream(const AVStream& source) {
  AVStream& stream = *av::allocated(avformat_new_stream(context_.get(), nullptr));
  if (avcodec_parameters_copy(stream.codecpar, source.codecpar) < 0) throw std::bad_alloc();
  stream.codecpar->codec_tag = 0;
  stream.time_base = {1, source.codecpar->sample_rate};
  return stream;
}

void Muxer::require_written(int status, const Call& call) {
  if (failure_ == 0) failure_ = std::min(status, 0);
  // Muxers often miss a failed write, which the byte stream remembers.
  if (context_->pb->error < 0) throw_system_error(call.source(), AVUNERROR(context_->pb->error));
  if (failure_ == 0) return;
  throw UnsupportedError(call.source(),
                         fmt::format("the {} container refuses these streams ({}); use another "
                                     "codec, or .mkv",
                                     format_.name, av::error_text(failure_)));
}

void Muxer::set_comment(const std::string& text) {
  if (av_dict_set(&context_->metadata, "comment", text.c_str(), 0) < 0) throw std::bad_alloc();
}

void Muxer::start(Call& call, av::OptionMap options) {
  // FFmpeg 4 leaves an MP4's colour tags out unless asked. Other muxers ignore this.
  // Later versions log a line when they are asked and there is no tag.
  if (std::ranges::any_of(std::span(context_->streams, context_->nb_streams), has_colour_tags)) {
    options["movflags"] += "+write_colr";
  }
  options["allow_raw_vfw"] = "1";
  av::Dictionary dictionary(options);
  require_written(avformat_write_header(context_.get(), dictionary.address()), call);
}

void Muxer::write(AVPacket& packet, AVRational tick, const AVStream& stream, const Call& call) {
  av_packet_rescale_ts(&packet, tick, stream.time_base);
  packet.stream_index = stream.index;
  const bool overflows =
      is_mp4(format_) &&
      ((packet.dts != AV_NOPTS_VALUE && packet.pts - packet.dts >= kLongestMp4Wait) ||
       packet.duration > INT32_MAX);
  if (overflows) {
    failure_ = AVERROR(ERANGE);
    throw UnsupportedError(call.source(), "an MP4 cannot hold so long a pause; use .mkv");
  }
  require_written(av_interleaved_write_frame(context_.get(), &packet), call);
}

void Muxer::finish(Call& call, const std::function<void(const std::filesystem::path&)>& last_step) {
  const int status = av_write_trailer(context_.get());
  avio_flush(context_->pb);
  require_written(status, call);
  const int closed = avio_closep(&context_->pb);
  if (closed < 0) throw_system_error(call.source(), AVUNERROR(closed));
  if (last_step) last_step(file_.path());
  call.check();
  file_.commit();
}

}  // namespace surereel::detail
