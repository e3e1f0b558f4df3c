#include "bitstream/stated_length.h"

#include <algorithm>

#include "bitstream/ebml.h"

namespace surereel::detail {

bool ends_inside_a_block(ByteSpan tail, std::size_t packet_size) {
  using namespace ebml;
  const std::optional<BlockHeader> header = take_block_header(tail);
  if (!header || header->laced || tail.size() < packet_size) return false;
  for (tail = tail.subspan(packet_size); !tail.empty();) {
    const std::uint64_t id = take_id(tail).value_or(0);
    if (id == 0 || id > UINT32_MAX) return false;
    const bool has_blocks = id == kCluster || id == kBlockGroup;
    const std::optional<std::int64_t> size = take_size(tail);
    const std::int64_t skipped = has_blocks ? 0 : std::max<std::int64_t>(size.value_or(0), 0);
    if (!size || skipped > std::ssize(tail))
      return has_blocks || id == kBlock || id == kSimpleBlock;
    tail = tail.subspan(skipped);
  }
  return false;
}

std::optional<std::int64_t> stated_length(ByteSpan head) {
  using namespace ebml;
  constexpr std::uint32_t kRiff = 0x52494646;
  if (head.size() >= 8 && big_endian(head.first(4)) == kRiff) {
    const std::uint64_t size = little_endian(head.subspan(4, 4));
    return size == UINT32_MAX ? std::nullopt : std::optional<std::int64_t>(size);
  }
  ByteSpan rest = head;
  if (take_id(rest) != kHeader) return std::nullopt;
  const std::int64_t header = take_size(rest).value_or(kUnknownSize);
  if (header < 0 || header > std::ssize(rest)) return std::nullopt;
  rest = rest.subspan(header);
  if (take_id(rest) != kSegment) return std::nullopt;
  const std::int64_t segment = take_size(rest).value_or(kUnknownSize);
  if (segment < 0) return std::nullopt;
  return segment + (rest.data() - head.data());
}

}  // namespace surereel::detail
