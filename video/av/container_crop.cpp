// The clean aperture is that of ISO/IEC 14496-12, and the elements those of RFC 9559.

#include "av/container_crop.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <utility>

#include "av/mp4_colour.h"
#include "av/streams.h"
#include "bitstream/units.h"

namespace surereel::av {
namespace {

int margin_of(double pixels) {
  return pixels > 0 ? static_cast<int>(std::min<double>(pixels, INT32_MAX / 2)) : 0;
}

void read_clean_aperture(std::string_view description, Size size, bool find_margins,
                         StatedShape& shape) {
  using namespace std::string_view_literals;
  const std::size_t at = description.find(
      "\0\0\0\x28"
      "clap"sv);
  if (at == std::string_view::npos) return;
  // Otherwise FFmpeg takes the track's size, which is the aperture's, for the whole picture's.
  if (description.find("pasp") == std::string_view::npos) shape.pixel_aspect = {};
  detail::BitReader bits(detail::bytes_of(description.substr(at + 8)));
  std::array<double, 4> fields{};
  for (double& field : fields) {
    field = static_cast<std::int32_t>(bits.read(32));
    field /= static_cast<double>(std::max<std::uint64_t>(bits.read(32), 1));
  }
  const auto [width, height, across, down] = fields;
  if (!find_margins || bits.overran() || width < 1 || height < 1) return;
  const int top = margin_of((size.height - height) / 2 + down);
  const int left = margin_of((size.width - width) / 2 + across);
  shape.margins = {top, margin_of(std::ceil(size.height - top - height)), left,
                   margin_of(std::ceil(size.width - left - width))};
}

/// Calls `visit` with the ID and the body of each EBML element, until it returns false.
void visit_elements(detail::ByteStore& store, detail::ByteExtent extent, detail::Call& call,
                    const auto& visit) {
  for (std::int64_t at = extent.begin; at < extent.end; call.check()) {
    std::array<std::uint8_t, 12> header{};
    store.read_fully(at, std::as_writable_bytes(std::span(header)), call);
    const int id_bytes = std::countl_zero(header[0]) + 1;
    if (id_bytes > 4) return;
    const int size_bytes = std::countl_zero(header.at(id_bytes)) + 1;
    if (size_bytes > 8) return;
    detail::BitReader bits(header);
    const std::uint64_t id = bits.read(8 * id_bytes);
    bits.skip(size_bytes);
    const std::uint64_t size = bits.read(7 * size_bytes);
    const std::int64_t body = at + id_bytes + size_bytes;
    const bool unknown = std::popcount(size) == 7 * size_bytes;
    at = unknown ? extent.end : std::min(extent.end, body + static_cast<std::int64_t>(size));
    if (!visit(id, detail::ByteExtent{std::min(body, at), at})) return;
  }
}

/// The integers in the Video element of the stream's track.
std::map<std::uint64_t, double> matroska_video(const Demuxer& demuxer, detail::Call& call) {
  constexpr std::array<std::uint64_t, 4> kSegmentToVideo{0x18538067, 0x1654AE6B, 0xAE, 0xE0};
  constexpr std::uint64_t kCluster = 0x1F43B675;
  detail::ByteStore& store = *demuxer.input().bytes;
  std::vector<detail::ByteExtent> found{{0, store.size().value_or(0)}};
  for (const std::uint64_t wanted : kSegmentToVideo) {
    for (const detail::ByteExtent parent : std::exchange(found, {})) {
      visit_elements(store, parent, call, [&](std::uint64_t id, detail::ByteExtent body) {
        if (id == wanted) found.push_back(body);
        return id != kCluster && (id != wanted || id == kSegmentToVideo[2]);
      });
    }
  }
  const auto earlier = std::ranges::count_if(
      demuxer.container().streams().first(demuxer.stream().index),
      [](const AVStream* stream) { return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO; });
  std::map<std::uint64_t, double> values;
  if (earlier >= std::ssize(found)) return values;
  visit_elements(store, found[earlier], call, [&](std::uint64_t id, detail::ByteExtent body) {
    std::array<std::uint8_t, 8> bytes{};
    const auto value = std::span(bytes).first(std::min<std::int64_t>(body.size(), 8));
    store.read_fully(body.begin, std::as_writable_bytes(value), call);
    values[id] = static_cast<double>(detail::big_endian(value));
    return true;
  });
  return values;
}

void read_pixel_crop(std::map<std::uint64_t, double> video, Size size, StatedShape& shape) {
  enum : std::uint16_t {
    kBottom = 0x54AA,
    kTop = 0x54BB,
    kLeft = 0x54CC,
    kRight = 0x54DD,
    kDisplayWidth = 0x54B0,
    kDisplayHeight = 0x54BA
  };
  shape.margins = {margin_of(video[kTop]), margin_of(video[kBottom]), margin_of(video[kLeft]),
                   margin_of(video[kRight])};
  if (shape.margins == Margins{} || video[kDisplayWidth] == 0 || video[kDisplayHeight] == 0) return;
  const Size kept =
      PictureFormat{.size = size, .orientation = {}, .margins = shape.margins}.upright_size();
  const AVRational aspect =
      av_d2q(video[kDisplayWidth] * kept.height / (video[kDisplayHeight] * kept.width), 1 << 16);
  shape.pixel_aspect = {aspect.num, aspect.den};
}

}  // namespace

StatedShape stated_shape(const Demuxer& demuxer, detail::Call& call) {
  const AVStream& stream = demuxer.stream();
  const PictureFormat format = picture_format_of(stream);
  StatedShape shape{format.margins,
                    {stream.sample_aspect_ratio.num, stream.sample_aspect_ratio.den}};
  const bool reported = avformat_version() >= AV_VERSION_INT(61, 7, 100);
  if (!demuxer.input().seekable() || demuxer.input().picture_files) return shape;
  if (demuxer.container().is_mp4() && (!reported || shape.margins != Margins{})) {
    const std::vector<std::string> descriptions = sample_descriptions(demuxer, call);
    if (!descriptions.empty()) read_clean_aperture(descriptions[0], format.size, !reported, shape);
  } else if (demuxer.container().is_matroska() && !reported) {
    read_pixel_crop(matroska_video(demuxer, call), format.size, shape);
  }
  return shape;
}

}  // namespace surereel::av
