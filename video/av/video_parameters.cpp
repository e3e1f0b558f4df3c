#include "av/video_parameters.h"

#include "av/codec_context.h"

namespace surereel::detail {
namespace {

bool states_alpha(const AVStream& stream) {
  const AVDictionaryEntry* mode = av_dict_get(stream.metadata, "alpha_mode", nullptr, 0);
  return mode != nullptr && std::string_view(mode->value) != "0";
}

/// By FFmpeg's parser, for the codecs whose containers are not probed.
std::optional<Size> parsed_size(const VideoParameters& video, const AVPacket& packet) {
  if (!video.traits->has(av::kSizeByParser)) return std::nullopt;
  const av::CodecContextPtr context = av::make_quiet_context(*video.codec);
  const av::ParserPtr parser(av_parser_init(video.codec->codec_id));
  if (!parser) return std::nullopt;
  parser->flags |= PARSER_FLAG_COMPLETE_FRAMES;
  std::uint8_t* data = nullptr;
  int size = 0;
  av_parser_parse2(parser.get(), context.get(), &data, &size, packet.data, packet.size,
                   AV_NOPTS_VALUE, AV_NOPTS_VALUE, -1);
  if (parser->width <= 0 || parser->height <= 0) return std::nullopt;
  const Size coded{parser->height, parser->width};
  // The H.264 decoder lets the container trim what is left of the last macroblocks.
  const Size stated{context->height, context->width};
  const auto trims = [](int whole, int part) {
    return part <= whole && FFALIGN(part, 16) == FFALIGN(whole, 16);
  };
  const bool trimmed = video.syntax == Syntax::H264 && trims(coded.height, stated.height) &&
                       trims(coded.width, stated.width);
  return trimmed ? stated : coded;
}

}  // namespace

VideoParameters::VideoParameters(const av::Demuxer& demuxer, const AVPacket* first, Call& call)
    : codec(av::allocated(avcodec_parameters_alloc())),
      time_base{demuxer.stream().time_base.num, demuxer.stream().time_base.den},
      fps(av::frame_rate_of(demuxer.stream())),
      // Picture files stand alone whatever their format, as raw pictures do.
      traits(&av::traits_of(demuxer.input().picture_files ? AV_CODEC_ID_RAWVIDEO
                                                          : demuxer.stream().codecpar->codec_id)),
      syntax(traits->syntax),
      first_format(av::picture_format_of(demuxer.stream())),
      has_alpha_stream(traits->alpha_decoder != nullptr && states_alpha(demuxer.stream())),
      picture_files(demuxer.input().picture_files) {
  if (avcodec_parameters_copy(codec.get(), demuxer.stream().codecpar) < 0) throw std::bad_alloc();
  const av::StreamClaims claims = demuxer.container().claims_of(demuxer.stream());
  if (has_own_headers(syntax)) av::set_tags(*codec, claims.tags);
  if (traits->has(av::kGuessesReordering) && demuxer.input().bytes)
    codec->video_delay = claims.reorder_depth;

  initial_headers.record =
      text_of({codec->extradata, static_cast<std::size_t>(codec->extradata_size)});
  PacketInspector inspector(syntax, initial_headers);
  if (first != nullptr) {
    first_facts = inspect(inspector, *first, *this);
    first_time = av::time_of(*first);
    first_format.size =
        first_facts.size.value_or(parsed_size(*this, *first).value_or(first_format.size));
  }
  has_checksums = traits->has(av::kMayHaveChecksums) && first != nullptr && crc_is_right(*first);
  first_headers = inspector.headers();
  first_state = inspector.state();

  presentation = {demuxer, syntax, call};
  if (picture_files) presentation.orientation = picture_files->orientation();
  presentation.first_orientation = presentation.orientation;
  first_presentation = {presentation, inspector};
  first_format.margins = presentation.margins;
  presentation.first_sequence = first_state.sequence.identity;
  first_format.orientation = presentation.first_orientation = first_presentation.orientation;
  // These codecs' headers are read whether or not the file was probed, so all readers agree.
  const bool parsed = has_own_headers(syntax) && syntax != Syntax::Mpeg2 &&
                      syntax != Syntax::Mpeg4 && first_facts.rank;
  if (parsed || first_presentation.pixel_aspect.is_known()) {
    first_format.pixel_aspect = first_presentation.pixel_aspect;
  }
}

bool crc_is_right(const AVPacket& packet) {
  // Each slice leaves no remainder, and so neither does a run of them.
  return av_crc(av_crc_get_table(AV_CRC_32_IEEE), 0, packet.data, packet.size) == 0;
}

PacketFacts inspect(PacketInspector& inspector, const AVPacket& packet,
                    const VideoParameters& video) {
  bool new_record = false;
  for (const AVPacketSideData& side : std::span(packet.side_data, packet.side_data_elems)) {
    if (side.type != AV_PKT_DATA_NEW_EXTRADATA) continue;
    inspector.replace_record({side.data, static_cast<std::size_t>(side.size)});
    new_record = true;
  }
  PacketFacts facts = inspector.inspect(bytes_of(packet), has_flag(packet, AV_PKT_FLAG_KEY));
  facts.sets_state = facts.sets_state || new_record;
  facts.disposable = facts.disposable && !new_record;
  // Taking joined HEVC out of MP4 or Matroska, FFmpeg before 7 writes the first clip's parameter
  // sets over those of each later one, whose pictures they do not fit.
  if (facts.replaces_own_headers && video.first_facts.rank &&
      !video.first_facts.replaces_own_headers &&
      inspector.state().sequence.identity == video.first_state.sequence.identity) {
    facts.lacks_reference = true;
  }
  return facts;
}

}  // namespace surereel::detail
