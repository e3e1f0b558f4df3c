// The boxes are those of ISO/IEC 14496-12, and `nclc` is QuickTime's.

#include "av/mp4_colour.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "av/box_walk.h"
#include "bitstream/units.h"

namespace surereel::av {
namespace {

/// The body of the track's stsd box, or nothing if that is too long to be honest.
std::string sample_descriptions(const Demuxer& demuxer, detail::Call& call) {
  constexpr std::int64_t kMostBytes = 1 << 20;
  detail::ByteStore& store = *demuxer.input().bytes;
  BoxWalk movie = BoxWalk(store, {0, demuxer.input().size().value_or(0)}, call).box("moov");
  for (BoxWalk track = movie.box("trak"); track.left() > 0; track = movie.box("trak")) {
    if (!std::cmp_equal(BoxWalk(track).box("tkhd").field_after_dates(), demuxer.stream().id)) {
      continue;
    }
    const detail::ByteExtent box = track.box("mdia").box("minf").box("stbl").box("stsd").extent();
    std::string bytes(box.size() > kMostBytes ? 0 : box.size(), '\0');
    bytes.resize(store.read_fully(box.begin, std::as_writable_bytes(std::span(bytes)), call));
    return bytes;
  }
  return {};
}

ColourTags colr_tags(std::string_view description) {
  const std::size_t with_range = description.find("colrnclx");
  const std::size_t at = std::min(with_range, description.find("colrnclc"));
  if (at == std::string_view::npos) return {};
  detail::BitReader bits(detail::bytes_of(description.substr(at + 8)));
  const auto read = [&](auto& tag, auto count) {
    const std::uint64_t number = bits.read(16);
    if (number < static_cast<unsigned>(count)) tag = static_cast<decltype(count)>(number);
  };
  ColourTags tags;
  read(tags.primaries, AVCOL_PRI_NB);
  read(tags.transfer, AVCOL_TRC_NB);
  read(tags.matrix, AVCOL_SPC_NB);
  if (at == with_range) tags.range = bits.flag() ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  return bits.overran() ? ColourTags{} : tags;
}

}  // namespace

std::vector<ColourDescription> colour_descriptions(const Demuxer& demuxer, detail::Call& call) {
  const ColourTags last = demuxer.container().claims_of(demuxer.stream()).tags;
  if (!demuxer.container().is_mp4() || last == ColourTags{}) return {};
  const std::string all = demuxer.input().seekable() ? sample_descriptions(demuxer, call) : "";
  constexpr std::size_t kVersionAndCount = 8;
  std::vector<ColourDescription> found;
  std::string_view rest = std::string_view(all).substr(std::min(all.size(), kVersionAndCount));
  while (const auto header = detail::read_box_header(detail::bytes_of(rest), rest.size())) {
    const std::string_view description = rest.substr(0, header->size);
    rest.remove_prefix(header->size);
    found.push_back({std::string(description), colr_tags(description)});
  }
  if (found.empty()) {  // as from a pipe, whose header has gone by
    const AVCodecParameters& codec = *demuxer.stream().codecpar;
    found.push_back({{codec.extradata, codec.extradata + codec.extradata_size}, last});
  }
  return found;
}

}  // namespace surereel::av
