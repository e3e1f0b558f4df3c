// The tags are those of TIFF 6.0. What FFmpeg makes of them is in its libavcodec/tiff.c.

#include "bitstream/tiff.h"

#include <algorithm>
#include <array>
#include <map>

#include "bitstream/units.h"

namespace surereel::detail {
namespace {

enum TiffTag : std::uint16_t {
  kSubfileType = 254,
  kBitsPerSample = 258,
  kCompression = 259,
  kDescription = 270,
  kTiffOrientation = 274,
  kSamplesPerPixel = 277,
  kPredictor = 317,
  kTileWidth = 322,
  kSampleFormat = 339,
  kImageDepth = 32997,
  kDngVersion = 50706,
};

/// The tags of one picture.
class TiffDirectory {
 public:
  /// `link` is where its offset is stored, which for the first is 4.
  TiffDirectory(const ReadAt& read, std::uint64_t link) : read_(&read), little_(read(0, 1) == "I") {
    constexpr std::size_t kEntryBytes = 12;
    const std::uint64_t start = number(read(link, 4));
    if (start == 0) return;
    const std::string entries = read(start + 2, kEntryBytes * number(read(start, 2)));
    for (std::size_t at = 0; at + kEntryBytes <= entries.size(); at += kEntryBytes) {
      entries_.emplace(number(entries.substr(at, 2)), entries.substr(at + 2, kEntryBytes - 2));
    }
    next_link_ = start + 2 + entries.size();
  }

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] bool has(TiffTag tag) const { return entries_.contains(tag); }
  [[nodiscard]] TiffDirectory next() const { return {*read_, next_link_}; }

  /// The first of a tag's integers.
  [[nodiscard]] std::uint64_t value(TiffTag tag, std::uint64_t otherwise = 0) const {
    constexpr std::uint64_t kShort = 3;
    if (!has(tag)) return otherwise;
    const std::size_t size = number(entries_.at(tag).substr(0, 2)) == kShort ? 2 : 4;
    return number(bytes(tag, size, size));
  }

  /// The start of a tag's values, each of `size` bytes.
  [[nodiscard]] std::string bytes(TiffTag tag, std::size_t size, std::size_t most) const {
    if (!has(tag)) return {};
    const std::string& entry = entries_.at(tag);
    const std::uint64_t total = size * number(entry.substr(2, 4));
    const std::size_t count = std::min<std::uint64_t>(total, most);
    return total <= 4 ? entry.substr(6, count) : (*read_)(number(entry.substr(6)), count);
  }

  /// It is neither a thumbnail nor a mask.
  [[nodiscard]] bool is_page() const { return (value(kSubfileType) & 0b101U) == 0; }

 private:
  [[nodiscard]] std::uint64_t number(std::string_view text) const {
    return (little_ ? little_endian : big_endian)(bytes_of(text));
  }

  const ReadAt* read_;
  bool little_;
  std::map<std::uint64_t, std::string> entries_;
  std::uint64_t next_link_ = 0;
};

bool has_more_pages(const TiffDirectory& first) {
  // It also ends a chain that runs in a circle.
  constexpr int kMostThumbnails = 64;
  const std::string description = first.bytes(kDescription, 1, 64);
  // ImageJ may store a stack behind one directory.
  if (first.value(kImageDepth) > 1 ||
      (description.starts_with("ImageJ=") && description.find("\nimages=") != std::string::npos &&
       description.find("\nimages=1\n") == std::string::npos)) {
    return true;
  }
  TiffDirectory later = first.next();
  for (int count = 0; count < kMostThumbnails && !later.empty(); ++count, later = later.next()) {
    if (later.is_page()) return true;
  }
  return false;
}

}  // namespace

bool is_tiff(std::string_view head) {
  using namespace std::string_view_literals;
  constexpr std::array kSignatures{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv};
  return std::ranges::count(kSignatures, head.substr(0, 4)) > 0;
}

Orientation read_tiff_orientation(const ReadAt& read) {
  constexpr std::array<Orientation, 9> kByValue{
      {{}, {}, {0, true}, {2, false}, {2, true}, {3, true}, {3, false}, {1, true}, {1, false}}};
  const std::uint64_t value = TiffDirectory(read, 4).value(kTiffOrientation);
  return value < kByValue.size() ? kByValue.at(value) : Orientation{};
}

std::optional<std::string> why_tiff_is_not_read_whole(const ReadAt& read) {
  const auto refusal = [](const std::string& what) {
    return "it is " + what + ", which FFmpeg cannot read; save it as a PNG or an EXR";
  };
  if (read(0, 4).find('+') != std::string::npos) return refusal("a BigTIFF");
  const TiffDirectory first(read, 4);
  // FFmpeg follows a DNG to its main picture, and says so itself if it cannot read that.
  if (first.empty() || first.has(kDngVersion)) return std::nullopt;
  if (has_more_pages(first)) {
    return "it is a TIFF of several pages, and FFmpeg gives only one; save each as a file, and "
           "read those with Images";
  }
  if (first.has(kTileWidth)) return refusal("a tiled TIFF");
  // None, three for faxes, LZW, two of Deflate, PackBits and LZMA.
  constexpr std::array<std::uint64_t, 9> kCompressions{1, 2, 3, 4, 5, 8, 32946, 32773, 34925};
  const std::uint64_t compression = first.value(kCompression, 1);
  if (compression == 6 || compression == 7) return refusal("a TIFF with JPEG inside");
  if (std::ranges::count(kCompressions, compression) == 0) {
    return refusal("a TIFF with compression " + std::to_string(compression));
  }
  // FFmpeg takes samples for unsigned integers, but for RGB of 32 bits, which it takes for floats.
  constexpr std::uint64_t kSigned = 2;
  constexpr std::uint64_t kFloat = 3;
  const std::uint64_t format = first.value(kSampleFormat, 1);
  const std::uint64_t bits = first.value(kBitsPerSample, 1);
  const bool float_rgb = format == kFloat && bits == 32 && first.value(kSamplesPerPixel) >= 3 &&
                         first.value(kPredictor, 1) == 1;
  if (format == kSigned) return refusal("a TIFF of signed integers");
  if (format == kFloat && !float_rgb) return refusal("a TIFF of floats");
  if (bits > 16 && !float_rgb) return refusal("a TIFF of over 16 bits");
  return std::nullopt;
}

}  // namespace surereel::detail
