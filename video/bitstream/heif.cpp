// The boxes are those of ISO/IEC 23008-12. FFmpeg makes a stream of each coded item, so a picture
// that is put together from several would come out as its first tile.

#include "bitstream/heif.h"

#include <algorithm>
#include <array>
#include <map>

#include "bitstream/box_walk.h"
#include "bitstream/units.h"

namespace surereel::detail {
namespace {

/// The type of each picture that is not a thumbnail, an alpha or depth plane, or a gain map.
std::map<std::uint64_t, std::string> main_pictures(const BoxWalk& meta) {
  constexpr std::array<std::string_view, 7> kPictureTypes{"hvc1", "av01", "avc1", "jpeg",
                                                          "grid", "iovl", "iden"};
  std::map<std::uint64_t, std::string> pictures;
  BoxWalk list = BoxWalk(meta).box("iinf");
  for (list.skip(list.number(4) >> 24U == 0 ? 2 : 4); list.left() > 0;) {
    BoxWalk entry = list.next();
    const int id_bytes = entry.number(1) == 2 ? 2 : 4;
    const bool hidden = (entry.number(3) & 1U) != 0;
    const std::uint64_t id = entry.number(id_bytes);
    const std::string type = entry.skip(2).rest(INT32_MAX).substr(0, 4);
    if (!hidden && std::ranges::count(kPictureTypes, type) > 0) pictures[id] = type;
  }
  BoxWalk references = BoxWalk(meta).box("iref");
  for (const int id_bytes = references.number(4) >> 24U == 0 ? 2 : 4; references.left() > 0;) {
    BoxWalk reference = references.next();
    if (reference.type() != "thmb" && reference.type() != "auxl") continue;
    pictures.erase(reference.number(id_bytes));
  }
  return pictures;
}

bool has_turn(BoxWalk meta) {
  for (BoxWalk properties = meta.box("iprp").box("ipco"); properties.left() > 0;) {
    BoxWalk property = properties.next();
    if (property.type() == "imir") return true;
    if (property.type() == "irot" && property.number(1) % 4 != 0) return true;
  }
  return false;
}

}  // namespace

bool is_heif(std::string_view head) {
  constexpr std::array<std::string_view, 5> kBrands{"ftypheic", "ftypheix", "ftypmif1", "ftypmif2",
                                                    "ftypavif"};
  return head.size() > 4 && std::ranges::count(kBrands, head.substr(4, 8)) > 0;
}

std::optional<std::string> why_heif_is_not_read_whole(const ReadAt& read, bool supported) {
  // The meta box comes before the pictures, and holds none of them.
  constexpr std::size_t kMostHeaderBytes = 1 << 20;
  const std::string head = read(0, kMostHeaderBytes);
  if (BoxWalk(bytes_of(head)).box("moov").left() > 0) return std::nullopt;
  const BoxWalk meta = BoxWalk(bytes_of(head)).box("meta").skip(4);
  const auto pictures = main_pictures(meta);
  const auto has = [&](std::string_view type) {
    return std::ranges::any_of(pictures, [&](const auto& each) { return each.second == type; });
  };
  if (has("grid") || has("iovl") || has("iden")) {
    return "it is a HEIC or AVIF picture in tiles or layers, which FFmpeg does not put together; "
           "save it as a JPEG or a PNG";
  }
  if (pictures.size() > 1) {
    return "it is a HEIC or AVIF file of several pictures, and FFmpeg gives only one; save each as "
           "a JPEG or a PNG, and read those with Images";
  }
  if (!supported && (has("hvc1") || has_turn(meta))) {
    return "it is a HEIC picture or a turned AVIF, which needs FFmpeg 7.1; use the wheel, or save "
           "it as a JPEG or a PNG";
  }
  return std::nullopt;
}

}  // namespace surereel::detail
