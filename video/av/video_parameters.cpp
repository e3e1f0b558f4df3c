#include "av/video_parameters.h"

#include "av/codec_context.h"

namespace surereel::detail {
namespace {

Syntax syntax_of(AVCodecID codec) {
  switch (codec) {
    case AV_CODEC_ID_H264:
      return Syntax::H264;
    case AV_CODEC_ID_HEVC:
      return Syntax::Hevc;
    case AV_CODEC_ID_MPEG1VIDEO:
    case AV_CODEC_ID_MPEG2VIDEO:
      return Syntax::Mpeg2;
    case AV_CODEC_ID_MPEG4:
      return Syntax::Mpeg4;
    case AV_CODEC_ID_VP8:
      return Syntax::Vp8;
    case AV_CODEC_ID_VP9:
      return Syntax::Vp9;
    case AV_CODEC_ID_AV1:
      return Syntax::Av1;
    case AV_CODEC_ID_DNXHD:
    case AV_CODEC_ID_DVVIDEO:
    case AV_CODEC_ID_FFV1:
    case AV_CODEC_ID_FFVHUFF:
    case AV_CODEC_ID_HUFFYUV:
    case AV_CODEC_ID_JPEG2000:
    case AV_CODEC_ID_MJPEG:
    case AV_CODEC_ID_PRORES:
    case AV_CODEC_ID_RAWVIDEO:
    case AV_CODEC_ID_UTVIDEO:
    case AV_CODEC_ID_V210:
      return Syntax::Independent;
    default:
      return Syntax::Opaque;
  }
}

}  // namespace

VideoParameters::VideoParameters(const AVStream& stream)
    : parameters(av::allocated(avcodec_parameters_alloc())),
      time_base{stream.time_base.num, stream.time_base.den},
      fps(av::frame_rate_of(stream)),
      syntax(syntax_of(stream.codecpar->codec_id)) {
  if (avcodec_parameters_copy(parameters.get(), stream.codecpar) < 0) throw std::bad_alloc();
}

PacketInspector VideoParameters::inspector() const {
  return {syntax, {parameters->extradata, static_cast<std::size_t>(parameters->extradata_size)}};
}

HeaderParser::HeaderParser(const VideoParameters& coding) {
  if (coding.syntax != Syntax::H264 && coding.syntax != Syntax::Hevc &&
      coding.syntax != Syntax::Av1) {
    return;
  }
  parser_.reset(av_parser_init(coding.parameters->codec_id));
  if (!parser_) return;
  parser_->flags |= PARSER_FLAG_COMPLETE_FRAMES;
  context_ = av::make_quiet_context(*coding.parameters);
}

void HeaderParser::parse(const AVPacket& packet) {
  if (!parser_) return;
  std::uint8_t* data = nullptr;
  int size = 0;
  av_parser_parse2(parser_.get(), context_.get(), &data, &size, packet.data, packet.size,
                   AV_NOPTS_VALUE, AV_NOPTS_VALUE, -1);
}

std::optional<Size> HeaderParser::size() const {
  if (!parser_ || parser_->width <= 0 || parser_->height <= 0) return std::nullopt;
  const Size coded{parser_->height, parser_->width};
  // The H.264 decoder lets the container trim what is left of the last macroblocks.
  const Size stated{context_->height, context_->width};
  const auto trims = [](int whole, int part) {
    return part <= whole && FFALIGN(part, 16) == FFALIGN(whole, 16);
  };
  const bool trimmed = context_->codec_id == AV_CODEC_ID_H264 &&
                       trims(coded.height, stated.height) && trims(coded.width, stated.width);
  return trimmed ? stated : coded;
}

bool HeaderParser::is_field() const {
  return parser_ && context_->codec_id == AV_CODEC_ID_H264 &&
         (parser_->picture_structure == AV_PICTURE_STRUCTURE_TOP_FIELD ||
          parser_->picture_structure == AV_PICTURE_STRUCTURE_BOTTOM_FIELD);
}

}  // namespace surereel::detail
