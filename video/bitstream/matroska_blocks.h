#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "bitstream/byte_window.h"

namespace surereel::detail {

struct MatroskaBlock {
  /// Where its header starts, which is what FFmpeg gives as a packet's position.
  std::int64_t offset = 0;
  ByteExtent payload;
  std::int64_t track = 0;
  std::int64_t time = 0;
  std::optional<std::int64_t> duration{};
  bool key = false;
  /// It is one whole packet, and brings nothing beside it, such as alpha or a new codec record.
  bool plain = false;
};

/// Goes from block to block of a Matroska file, and passes over large payloads. It is
/// safe on any bytes, but does not recover from damage as a demuxer does.
class MatroskaBlocks {
 public:
  /// Returns whether to go on.
  using Visit = std::function<bool(const MatroskaBlock&)>;

  MatroskaBlocks(ReadBytes read, std::int64_t file_size)
      : read_(std::move(read)), end_(file_size) {}

  /// Returns whether it visited every block, and found each element whole and in its place.
  [[nodiscard]] bool for_each(const Visit& visit);
  /// For a visitor to read a payload through the same window.
  void read(std::int64_t offset, std::span<std::uint8_t> into);

 private:
  struct Element {
    std::uint64_t id;
    ByteExtent body;
    /// If not, its body is given as all that is left of its parent's.
    bool sized;
  };
  /// Enough for the sound between two pictures, and the header of the second.
  static constexpr std::int64_t kShortRead = 2 << 10;
  static constexpr std::int64_t kLongRead = 128 << 10;

  ByteSpan peek(ByteExtent extent, std::int64_t count);
  [[nodiscard]] std::optional<Element> element_in(ByteExtent extent);
  [[nodiscard]] std::optional<std::int64_t> number_in(ByteExtent body);
  [[nodiscard]] std::optional<MatroskaBlock> block_in(ByteExtent body);
  [[nodiscard]] std::optional<MatroskaBlock> group_in(ByteExtent body);
  /// Returns where the cluster ends.
  [[nodiscard]] std::optional<std::int64_t> visit_cluster(const Element& cluster,
                                                          const Visit& visit);

  ReadBytes read_;
  std::int64_t end_;
  std::int64_t blocks_ = 0;
  std::unique_ptr<ByteWindow<kLongRead>> window_ = std::make_unique<ByteWindow<kLongRead>>();
};

}  // namespace surereel::detail
