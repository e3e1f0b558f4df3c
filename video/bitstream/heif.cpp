// The boxes are those of ISO/IEC 23008-12. FFmpeg makes a stream of each coded item, so a picture
// that is put together from several would come out as its first tile.

#include "bitstream/heif.h"

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "bitstream/mp4_boxes.h"
#include "bitstream/units.h"

namespace surereel::detail {
namespace {

struct HeifBox {
  std::string_view type;
  std::string_view body;
};

/// Those that lie in `bytes`, after its first `skip`.
std::vector<HeifBox> heif_boxes(std::string_view bytes, std::size_t skip = 0) {
  std::vector<HeifBox> boxes;
  bytes.remove_prefix(std::min(skip, bytes.size()));
  while (const auto header = read_box_header(bytes_of(bytes), bytes.size())) {
    boxes.push_back(
        {bytes.substr(4, 4), bytes.substr(0, header->size).substr(header->header_size)});
    bytes.remove_prefix(header->size);
  }
  return boxes;
}

std::string_view body_of(const std::vector<HeifBox>& boxes, std::string_view type) {
  const auto found = std::ranges::find(boxes, type, &HeifBox::type);
  return found != boxes.end() ? found->body : "";
}

/// The type of each picture that is not a thumbnail, an alpha or depth plane, or a gain map.
std::map<std::uint64_t, std::string_view> main_pictures(const std::vector<HeifBox>& meta) {
  constexpr std::array<std::string_view, 7> kPictureTypes{"hvc1", "av01", "avc1", "jpeg",
                                                          "grid", "iovl", "iden"};
  std::map<std::uint64_t, std::string_view> pictures;
  const std::string_view list = body_of(meta, "iinf");
  for (const HeifBox& entry : heif_boxes(list, list.starts_with('\0') ? 6 : 8)) {
    BitReader bits(bytes_of(entry.body));
    const std::size_t id_bytes = bits.read(8) == 2 ? 2 : 4;
    const bool hidden = (bits.read(24) & 1U) != 0;
    const std::string_view type = entry.body.substr(std::min(6 + id_bytes, entry.body.size()), 4);
    if (hidden || std::ranges::count(kPictureTypes, type) == 0) continue;
    pictures[bits.read(8 * static_cast<int>(id_bytes))] = type;
  }
  const std::string_view references = body_of(meta, "iref");
  for (const HeifBox& reference : heif_boxes(references, 4)) {
    if (reference.type != "thmb" && reference.type != "auxl") continue;
    pictures.erase(BitReader(bytes_of(reference.body)).read(references[0] == 0 ? 16 : 32));
  }
  return pictures;
}

bool has_turn(const std::vector<HeifBox>& meta) {
  return std::ranges::any_of(
      heif_boxes(body_of(heif_boxes(body_of(meta, "iprp")), "ipco")), [](const HeifBox& property) {
        return property.type == "imir" ||
               (property.type == "irot" && BitReader(bytes_of(property.body)).read(8) % 4 != 0);
      });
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
  const std::vector<HeifBox> file = heif_boxes(head);
  if (!body_of(file, "moov").empty()) return std::nullopt;
  const std::vector<HeifBox> meta = heif_boxes(body_of(file, "meta"), 4);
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
