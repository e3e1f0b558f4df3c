#include "av/presentation.h"

#include <algorithm>

#include "av/compat.h"
#include "av/container_crop.h"
#include "av/picture_notes.h"
#include "av/still_picture.h"

namespace surereel::detail {
namespace {

std::optional<av::DolbyVision> stated_dolby_vision(const av::Demuxer& demuxer, Call& call) {
  if (!av::kIgnoresDolbyVision || !demuxer.container().is_mp4()) {
    return av::dolby_vision_of(demuxer.stream());
  }
  for (const std::string& description : av::sample_descriptions(demuxer, call)) {
    const std::size_t at = std::min(description.find("dvcC"), description.find("dvvC"));
    if (at == std::string::npos) continue;
    BitReader bits(bytes_of(description).subspan(at));
    bits.skip(48);  // its type and version
    const auto profile = static_cast<int>(bits.read(7));
    bits.skip(9);  // its level, and which layers it has
    return av::DolbyVision{profile, static_cast<int>(bits.read(4))};
  }
  return std::nullopt;
}

/// The other profiles have a base layer that is ordinary SDR, PQ or HLG.
bool is_dolby_ipt(const av::Demuxer& demuxer, Call& call) {
  const std::optional<av::DolbyVision> stated = stated_dolby_vision(demuxer, call);
  if (!stated) {
    const std::uint32_t tag = demuxer.stream().codecpar->codec_tag;
    return tag == MKTAG('d', 'v', 'h', '1') || tag == MKTAG('d', 'v', 'h', 'e');
  }
  return stated->profile == 5 || (stated->profile >= 10 && stated->compatibility == 0);
}

/// Whether each sequence header that came in a packet is one of the description's own.
bool describes(const av::ColourDescription& description, const PacketInspector& inspector) {
  return std::ranges::all_of(inspector.state().units, [&](const auto& unit) {
    if (unit.first.first != HeaderKind::Sequence) return true;
    const ByteSpan body = without_padding(bytes_of(unit.second).subspan(inspector.length_size()));
    return description.bytes.find(text_of(body)) != std::string::npos;
  });
}

Orientation orientation_in(const StreamPresentation& stream, const StreamState& state) {
  if (state.orientation == Orientation{}) return stream.orientation;
  if (state.orientation) return *state.orientation;
  // A message outlasts an open entry, but decoding may have begun there.
  const bool as_first = state.sequence.identity == stream.first_sequence;
  return as_first ? stream.first_orientation : stream.orientation;
}

bool is_woven(const AVFrame& frame, Syntax syntax, const Presentation& picture) {
  // Each HEVC picture is one field. For H.264's other pictures, FFmpeg repeats its last answer.
  if (!av::is_interlaced(frame) || syntax == Syntax::Hevc) return false;
  if (syntax == Syntax::H264) return picture.field_coded;
  // An interlaced PNG has no fields, and is never YUV.
  const AVPixFmtDescriptor* pixels = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  return pixels != nullptr && pixels->nb_components >= 3 &&
         (pixels->flags & AV_PIX_FMT_FLAG_RGB) == 0;
}

}  // namespace

StreamPresentation::StreamPresentation(const av::Demuxer& demuxer, Syntax coded_as, Call& call)
    : syntax(coded_as),
      tags(demuxer.container().claims_of(demuxer.stream()).tags),
      orientation(av::picture_format_of(demuxer.stream()).orientation),
      dolby_ipt(is_dolby_ipt(demuxer, call)),
      first_orientation(orientation) {
  const std::string_view codec = avcodec_get_name(demuxer.stream().codecpar->codec_id);
  is_pfm = codec == "pfm" || codec == "phm";
  const av::StatedShape shape = av::stated_shape(demuxer, call);
  margins = shape.margins;
  pixel_aspect = shape.pixel_aspect;
  if (syntax == Syntax::H264 || syntax == Syntax::Hevc || syntax == Syntax::Av1) {
    descriptions = av::colour_descriptions(demuxer, call);
  }
}

Presentation::Presentation(const StreamPresentation& stream, const PacketInspector& inspector)
    : container_tags(stream.tags),
      states_range(inspector.state().sequence.states_range),
      transfer(inspector.state().transfer),
      matrix(inspector.state().sequence.matrix),
      field_coded(inspector.state().field_coded),
      orientation(orientation_in(stream, inspector.state())),
      pixel_aspect(stream.pixel_aspect.is_known() ? stream.pixel_aspect
                                                  : inspector.state().sequence.pixel_aspect) {
  const auto description = std::ranges::find_if(stream.descriptions, [&](const auto& each) {
    return each.bytes.find(inspector.record()) != std::string::npos;
  });
  if (description == stream.descriptions.end()) return;
  container_tags = description->tags;
  container_wins = describes(*description, inspector);
}

av::ColourTags tags_in_force(const StreamPresentation& stream, const Presentation& picture,
                             av::ColourTags decoded) {
  const av::ColourTags none;
  const av::ColourTags& container = picture.container_tags;
  const auto prefer = [](auto& tag, auto other, auto unspecified) {
    if (other != unspecified) tag = other;
  };
  if (stream.syntax == Syntax::Vp8) {
    // It has no tags. FFmpeg takes its clamping type for a range, and only on some threads.
    decoded = {AVCOL_SPC_BT470BG, AVCOL_RANGE_MPEG};
    prefer(decoded.matrix, container.matrix, none.matrix);
  }
  // A colr box has no way to leave its range unsaid, so that counts only beside a matrix.
  const bool corrects_range = picture.container_wins && container.matrix != none.matrix;
  if (stream.syntax == Syntax::Vp8 || !picture.states_range || corrects_range) {
    prefer(decoded.range, container.range, none.range);
  }
  av::ColourTags tags = picture.container_wins ? decoded : container;
  const av::ColourTags& winner = picture.container_wins ? container : decoded;
  prefer(tags.matrix, winner.matrix, none.matrix);
  prefer(tags.primaries, winner.primaries, none.primaries);
  prefer(tags.transfer, winner.transfer, none.transfer);
  prefer(tags.siting, winner.siting, none.siting);
  tags.range = decoded.range != none.range ? decoded.range : container.range;
  if (picture.transfer != 0 && picture.transfer < AVCOL_TRC_NB) {
    tags.transfer = static_cast<AVColorTransferCharacteristic>(picture.transfer);
  }
  return tags;
}

void present(AVFrame& frame, const StreamPresentation& stream, const Presentation& picture) {
  av::set_tags(frame, tags_in_force(stream, picture, av::tags_of(frame)));
  if (picture.pixel_aspect.is_known()) {
    frame.sample_aspect_ratio = {picture.pixel_aspect.width, picture.pixel_aspect.height};
  } else if (has_own_headers(stream.syntax) && stream.syntax != Syntax::Mpeg2 &&
             stream.syntax != Syntax::Mpeg4) {
    frame.sample_aspect_ratio = {0, 1};
  }
  if (stream.is_pfm) av::put_top_row_first(frame);
  av::PictureNotes notes = av::notes_of(frame);
  if (!notes.orientation && picture.orientation != stream.first_orientation) {
    notes.orientation = picture.orientation;
  }
  // FFmpeg reports a matrix that is newer than itself as unspecified.
  if (frame.colorspace == AVCOL_SPC_UNSPECIFIED && picture.matrix >= av::kIptMatrix &&
      picture.matrix <= av::kLastMatrix) {
    notes.matrix = picture.matrix;
  }
  if (stream.dolby_ipt || av::has_dolby_ipt_rpu(frame)) notes.matrix = av::kDolbyVisionMatrix;
  notes.woven = is_woven(frame, stream.syntax, picture);
  av::set_notes(frame, notes);
}

}  // namespace surereel::detail
