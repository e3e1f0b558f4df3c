#pragma once

#include <string>
#include <vector>

#include "av/colour_tags.h"
#include "av/picture_format.h"
#include "io/byte_store.h"

namespace surereel::av {

/// Picture files as the bytes of one QuickTime file: a header that is made here, and then each
/// file as a sample. So they are indexed, planned and read as any video is.
class PictureFiles final : public detail::ByteStore {
 public:
  /// Finds every file's size, and decodes the first. An error names its file.
  PictureFiles(Source::Images images, std::int64_t pixel_limit, detail::Call& call);

  std::size_t read(std::int64_t offset, std::span<std::byte> into, detail::Call& call) override;
  [[nodiscard]] std::optional<std::int64_t> size() const override { return starts_.back(); }

  /// Fills in what the header leaves out, from the first picture.
  void describe(AVCodecParameters& stream) const;
  [[nodiscard]] Orientation orientation() const { return first_.orientation; }
  /// The file whose bytes lie at this offset.
  [[nodiscard]] const std::string& file_at(std::int64_t offset) const;

 private:
  [[nodiscard]] std::size_t place_of(std::int64_t offset) const;

  Source::Images images_;
  std::string header_;
  /// Where each file starts, and then where the last one ends.
  std::vector<std::int64_t> starts_;
  AVCodecID codec_ = AV_CODEC_ID_NONE;
  PictureFormat first_;
  ColourTags tags_;
};

}  // namespace surereel::av
