// The boxes are those of ISO/IEC 14496-12, and `nclc` is QuickTime's.

#include "av/mp4_colour.h"

#include <algorithm>
#include <cstring>

#include "av/mp4_file.h"
#include "bitstream/units.h"

namespace surereel::av {
namespace {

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

std::vector<std::string> sample_descriptions(const Demuxer& demuxer, detail::Call& call) {
  constexpr std::int64_t kVersionAndCount = 8;
  constexpr std::int64_t kMostBytes = 1 << 20;
  std::vector<std::string> found;
  if (!demuxer.input().seekable()) return found;
  BoxWalk track = boxes_of(*demuxer.input().bytes, call).box("moov").track(demuxer.stream().id);
  BoxWalk list = track.box("mdia").box("minf").box("stbl").box("stsd").skip(kVersionAndCount);
  while (list.left() > 0 && list.left() <= kMostBytes) {
    std::string description = list.next().rest(kMostBytes);
    if (!description.empty()) found.push_back(std::move(description));
  }
  return found;
}

std::vector<ColourDescription> colour_descriptions(const Demuxer& demuxer, detail::Call& call) {
  const ColourTags last = demuxer.container().claims_of(demuxer.stream()).tags;
  if (!demuxer.container().is_mp4() || last == ColourTags{}) return {};
  std::vector<ColourDescription> found;
  for (const std::string& description : sample_descriptions(demuxer, call)) {
    found.push_back({description, colr_tags(description)});
  }
  if (found.empty()) {  // as from a pipe, whose header has gone by
    const AVCodecParameters& codec = *demuxer.stream().codecpar;
    found.push_back({{codec.extradata, codec.extradata + codec.extradata_size}, last});
  }
  return found;
}

}  // namespace surereel::av
