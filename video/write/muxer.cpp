#include "write/muxer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <span>
#include <stdexcept>
#include <string_view>

#include "av/codec_context.h"
#include "surereel/error.h"
#include "write/encoder_choice.h"

namespace surereel::detail {
namespace {

bool has_colour_tags(const AVStream* stream) {
  const AVCodecParameters& tags = *stream->codecpar;
  return tags.color_space != AVCOL_SPC_UNSPECIFIED || tags.color_range == AVCOL_RANGE_JPEG ||
         tags.color_primaries != AVCOL_PRI_UNSPECIFIED || tags.color_trc != AVCOL_TRC_UNSPECIFIED;
}

}  // namespace

Muxer::Muxer(const std::filesystem::path& path, AVMediaType type)
    : format_(choose_container(path.string(), type)),
      file_(path),
      context_(av::allocated(avformat_alloc_context())) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): not const before FFmpeg 5
  context_->oformat = const_cast<AVOutputFormat*>(&format_);
  context_->url = av::allocated(av_strdup(("file:" + file_.path().string()).c_str()));
  // Before FFmpeg 6.1, Matroska would move the pictures later by the audio encoder's priming.
  const std::string_view name = format_.name;
  if (name == "matroska" || name == "webm") context_->avoid_negative_ts = 0;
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
  stream->time_base = encoder->time_base;
  stream->sample_aspect_ratio = encoder->sample_aspect_ratio;
  if (encoder->codec_type == AVMEDIA_TYPE_VIDEO) stream->avg_frame_rate = encoder->framerate;
  return {std::move(encoder), stream};
}

void Muxer::require_written(int status, Call& call) const {
  // Muxers often miss a failed write, which the byte stream remembers.
  if (context_->pb->error < 0) throw_system_error(call.source(), AVUNERROR(context_->pb->error));
  if (status >= 0) return;
  throw UnsupportedError(call.source(),
                         fmt::format("the {} container refuses these streams ({}); use another "
                                     "codec, or .mkv",
                                     format_.name, av::error_text(status)));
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
  av::Dictionary dictionary(options);
  require_written(avformat_write_header(context_.get(), dictionary.address()), call);
}

void Muxer::encode(OutputStream& output, const AVFrame* frame, Call& call) {
  AVCodecContext& encoder = *output.encoder;
  int status = avcodec_send_frame(&encoder, frame);
  while (status >= 0 && (status = avcodec_receive_packet(&encoder, packet_.get())) >= 0) {
    // Without a length for the last picture, an MP4's edit list may hide it.
    if (const auto known = output.durations.extract(packet_->pts)) {
      packet_->duration = known.mapped();
    }
    av_packet_rescale_ts(packet_.get(), encoder.time_base, output.stream->time_base);
    packet_->stream_index = output.stream->index;
    require_written(av_interleaved_write_frame(context_.get(), packet_.get()), call);
    call.check();
  }
  if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return call.check();
  throw UnsupportedError(call.source(), fmt::format("{} failed ({}); try another codec",
                                                    encoder.codec->name, av::error_text(status)));
}

void Muxer::finish(Call& call, const std::function<void(const std::filesystem::path&)>& check) {
  const int status = av_write_trailer(context_.get());
  avio_flush(context_->pb);
  require_written(status, call);
  const int closed = avio_closep(&context_->pb);
  if (closed < 0) throw_system_error(call.source(), AVUNERROR(closed));
  if (check) check(file_.path());
  call.check();
  file_.commit();
}

}  // namespace surereel::detail
