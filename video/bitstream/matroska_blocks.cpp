#include "bitstream/matroska_blocks.h"

#include <algorithm>

#include "bitstream/ebml.h"

namespace surereel::detail {
namespace {

/// An element's ID and size, or a block's track, time and flags.
constexpr std::int64_t kLongestEbmlHeader = 12;

bool is_padding(std::uint64_t id) { return id == ebml::kVoid || id == ebml::kCrc32; }

}  // namespace

ByteSpan MatroskaBlocks::peek(ByteExtent extent, std::int64_t count) {
  // A system call costs as much as copying 15 kB, so small blocks are cheaper to read through.
  constexpr std::int64_t kSmallBlock = 6 << 10;
  const bool dense = extent.begin < blocks_ * kSmallBlock;
  const ByteExtent near{extent.begin,
                        std::min(end_, extent.begin + (dense ? kLongRead : kShortRead))};
  return window_->peek(read_, near, std::min(count, extent.size()));
}

void MatroskaBlocks::read(std::int64_t offset, std::span<std::uint8_t> into) {
  if (std::ssize(into) > kShortRead) {
    read_(offset, into);
  } else {
    std::ranges::copy(peek({offset, end_}, std::ssize(into)), into.begin());
  }
}

std::optional<MatroskaBlocks::Element> MatroskaBlocks::element_in(ByteExtent extent) {
  const ByteSpan header = peek(extent, kLongestEbmlHeader);
  ByteSpan rest = header;
  const std::optional<std::uint64_t> id = ebml::take_id(rest);
  const std::optional<std::int64_t> size = ebml::take_size(rest);
  const std::int64_t begin = extent.begin + (rest.data() - header.data());
  if (!id || !size || *size > extent.end - begin) return std::nullopt;
  const bool sized = *size != ebml::kUnknownSize;
  if (!sized && id != ebml::kSegment && id != ebml::kCluster) return std::nullopt;
  return Element{*id, {begin, sized ? begin + *size : extent.end}, sized};
}

std::optional<std::int64_t> MatroskaBlocks::number_in(ByteExtent body) {
  const std::uint64_t number = big_endian(peek(body, 8));
  // So that sums of times cannot overflow.
  if (body.size() > 8 || number > INT64_MAX / 4) return std::nullopt;
  return static_cast<std::int64_t>(number);
}

std::optional<MatroskaBlock> MatroskaBlocks::block_in(ByteExtent body) {
  const ByteSpan start = peek(body, kLongestEbmlHeader);
  ByteSpan rest = start;
  const std::optional<ebml::BlockHeader> header = ebml::take_block_header(rest);
  if (!header) return std::nullopt;
  return MatroskaBlock{.offset = body.begin,
                       .payload = {body.begin + (rest.data() - start.data()), body.end},
                       .track = header->track,
                       .time = header->time,
                       .key = header->key,
                       .plain = !header->laced};
}

std::optional<MatroskaBlock> MatroskaBlocks::group_in(ByteExtent body) {
  std::optional<MatroskaBlock> block;
  std::optional<std::int64_t> duration;
  bool refers = false;
  bool plain = true;
  while (body.size() > 0) {
    const std::optional<Element> part = element_in(body);
    if (!part || (part->id == ebml::kBlock && block)) return std::nullopt;
    if (part->id == ebml::kBlock) {
      block = block_in(part->body);
    } else if (part->id == ebml::kBlockDuration) {
      duration = number_in(part->body);
    } else if (part->id == ebml::kReferenceBlock) {
      refers = true;
    } else if (!is_padding(part->id)) {
      plain = false;
    }
    body.begin = part->body.end;
  }
  if (!block) return std::nullopt;
  block->duration = duration;
  block->key = !refers;
  block->plain = block->plain && plain;
  return block;
}

std::optional<std::int64_t> MatroskaBlocks::visit_cluster(const Element& cluster,
                                                          const Visit& visit) {
  std::optional<std::int64_t> time;
  for (ByteExtent rest = cluster.body; rest.size() > 0;) {
    const std::optional<Element> part = element_in(rest);
    if (!part) return std::nullopt;
    if (!cluster.sized && ebml::is_child_of_segment(part->id)) return rest.begin;
    if (part->id == ebml::kSimpleBlock || part->id == ebml::kBlockGroup) {
      auto block = part->id == ebml::kSimpleBlock ? block_in(part->body) : group_in(part->body);
      if (!block || !time) return std::nullopt;
      block->time += *time;
      ++blocks_;
      if (!visit(*block)) return std::nullopt;
    } else if (part->id == ebml::kTimestamp) {
      time = number_in(part->body);
    } else if (!is_padding(part->id) && part->id != ebml::kPosition &&
               part->id != ebml::kPrevSize) {
      return std::nullopt;
    }
    rest.begin = part->body.end;
  }
  return cluster.body.end;
}

bool MatroskaBlocks::for_each(const Visit& visit) {
  const std::optional<Element> header = element_in({0, end_});
  if (!header || header->id != ebml::kHeader) return false;
  const std::optional<Element> segment = element_in({header->body.end, end_});
  if (!segment || segment->id != ebml::kSegment || segment->body.end != end_) return false;
  for (ByteExtent rest = segment->body; rest.size() > 0;) {
    const std::optional<Element> part = element_in(rest);
    if (!part || !(ebml::is_child_of_segment(part->id) || is_padding(part->id))) return false;
    const auto end = part->id == ebml::kCluster ? visit_cluster(*part, visit) : part->body.end;
    if (!end) return false;
    rest.begin = *end;
  }
  return true;
}

}  // namespace surereel::detail
