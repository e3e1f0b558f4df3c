#include "bitstream/picture_file.h"

#include "bitstream/heif.h"
#include "bitstream/tiff.h"
#include "bitstream/units.h"

namespace surereel::detail {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kExifPrefix = "Exif\0\0"sv;
/// "RIFF", a size and "WEBP"; and a chunk's type and size.
constexpr std::size_t kRiffHeader = 12;
constexpr std::size_t kChunkHeader = 8;
constexpr unsigned kWebpAnimation = 2;

bool is_webp(std::string_view head) {
  return head.size() >= kRiffHeader && head.starts_with("RIFF") && head.substr(8, 4) == "WEBP";
}

std::string_view jpeg_exif(std::string_view jpeg) {
  for (std::size_t at = 2; at + 4 <= jpeg.size() && jpeg[at] == '\xFF';) {
    const std::size_t size = big_endian(bytes_of(jpeg.substr(at + 2, 2)));
    const bool starts_scan = jpeg[at + 1] == '\xDA';
    if (starts_scan || size < 2) break;
    const std::string_view segment = jpeg.substr(at + 4, size - 2);
    if (jpeg[at + 1] == '\xE1' && segment.starts_with(kExifPrefix)) return segment;
    at += 2 + size;
  }
  return {};
}

std::string_view png_chunk(std::string_view png, std::string_view type) {
  for (std::uint64_t at = 8; at + kChunkHeader <= png.size();) {
    const std::uint64_t size = big_endian(bytes_of(png.substr(at, 4)));
    if (png.substr(at + 4, 4) == type) return png.substr(at + kChunkHeader, size);
    at += kChunkHeader + size + 4;
  }
  return {};
}

std::string_view webp_chunk(std::string_view webp, std::string_view type) {
  for (std::uint64_t at = kRiffHeader; at + kChunkHeader <= webp.size();) {
    const std::uint64_t size = little_endian(bytes_of(webp.substr(at + 4, 4)));
    if (webp.substr(at, 4) == type) return webp.substr(at + kChunkHeader, size);
    at += kChunkHeader + size + size % 2;
  }
  return {};
}

std::optional<std::string> why_exr_is_not_read_whole(const ReadAt& read) {
  constexpr unsigned kMultipart = 0x10;
  constexpr std::string_view kList = "channels\0chlist\0"sv;
  constexpr std::size_t kChannelFields = 16;
  const std::string head = read(0, 1 << 16);
  if (head.size() > 5 && (bytes_of(head)[5] & kMultipart) != 0) {
    return "it is an EXR of several parts, and FFmpeg gives only one; save each as a file";
  }
  const std::size_t list = head.find(kList);
  if (list == std::string::npos) return std::nullopt;
  for (std::size_t at = list + kList.size() + 4; at < head.size();) {
    const std::string_view name = &head[at];
    if (name.empty()) {
      return "it is an EXR with layers or data but no channel R or Y, and FFmpeg reads only those; "
             "save one layer as a file";
    }
    if (name.size() == 1 && "RYXUryxu"sv.find(name[0]) != std::string_view::npos) break;
    at += name.size() + 1 + kChannelFields;
  }
  return std::nullopt;
}

}  // namespace

ReadAt reading_from(ByteSpan file) {
  return [text = text_of(file)](std::uint64_t offset, std::size_t count) {
    return std::string(offset < text.size() ? text.substr(offset, count) : "");
  };
}

std::optional<std::string> why_not_read_whole(const ReadAt& read, PictureSupport support) {
  constexpr std::size_t kLongestSignature = 24;
  const std::string head = read(0, kLongestSignature);
  if (head.size() < kLongestSignature) return std::nullopt;
  if (is_tiff(head)) return why_tiff_is_not_read_whole(read);
  if (is_heif(head)) return why_heif_is_not_read_whole(read, support.heif);
  if (is_animated_webp(head) && !support.animated_webp) {
    return "it is an animated WebP, which this FFmpeg cannot play; convert it to a video";
  }
  if (head.starts_with("v/1\x01")) return why_exr_is_not_read_whole(read);
  return std::nullopt;
}

Orientation read_exif_orientation(ByteSpan file) {
  const std::string_view text = text_of(file);
  std::string_view exif = text.starts_with("\xFF\xD8")  ? jpeg_exif(text)
                          : text.starts_with("\x89PNG") ? png_chunk(text, "eXIf")
                          : is_webp(text)               ? webp_chunk(text, "EXIF")
                                                        : text;
  if (exif.starts_with(kExifPrefix)) exif.remove_prefix(kExifPrefix.size());
  return is_tiff(exif) ? read_tiff_orientation(reading_from(bytes_of(exif))) : Orientation{};
}

bool is_animated_webp(std::string_view head) {
  const ByteSpan extended = bytes_of(is_webp(head) && head.substr(kRiffHeader).starts_with("VP8X")
                                         ? webp_chunk(head, "VP8X")
                                         : "");
  return !extended.empty() && (extended[0] & kWebpAnimation) != 0;
}

std::string first_picture_of_webp(ByteSpan file) {
  // Both chunks give a width and a height in six bytes.
  constexpr std::size_t kCanvasBytes = 10;
  constexpr std::size_t kFrameHeader = 16;
  const std::string_view canvas = webp_chunk(text_of(file), "VP8X");
  const std::string_view frame = webp_chunk(text_of(file), "ANMF");
  if (canvas.size() != kCanvasBytes || frame.size() < kFrameHeader ||
      frame.substr(6, 6) != canvas.substr(4)) {
    return {};
  }
  std::string still(text_of(file).substr(0, kRiffHeader + kChunkHeader + kCanvasBytes));
  still[kRiffHeader + kChunkHeader] = static_cast<char>(bytes_of(canvas)[0] & ~kWebpAnimation);
  still += frame.substr(kFrameHeader);
  for (std::size_t i = 0; i < 4; ++i) {
    still[4 + i] = static_cast<char>((still.size() - kChunkHeader) >> (8 * i));
  }
  return still;
}

}  // namespace surereel::detail
