#include <algorithm>
#include <cerrno>
#include <vector>

#include "core/byte_store.h"
#include "core/shelf.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

constexpr std::int64_t kLargestReadAhead = std::int64_t{4} << 20;
constexpr std::size_t kKeptBytes = std::size_t{12} << 20;

struct Block {
  std::int64_t offset;
  std::vector<std::byte> bytes;

  [[nodiscard]] std::int64_t end() const { return offset + std::ssize(bytes); }
};

class ReadAheadStore final : public ByteStore {
 public:
  ReadAheadStore(StorePtr slow, std::vector<std::byte> head)
      : slow_(std::move(slow)), size_(slow_->size().value_or(0)) {
    if (!head.empty()) keep({0, std::move(head)});
  }

  std::size_t read(std::int64_t offset, std::span<std::byte> into, std::int64_t needed_until,
                   Call& call) override {
    if (offset >= size_ || into.empty()) return 0;
    std::shared_ptr<Block> block = block_at_or_below(offset);
    if (!block || block->end() <= offset) {
      // With no word from the user, the reads double for as long as they follow one another.
      const bool follows = block && offset - block->end() < std::ssize(block->bytes);
      const std::int64_t guess = follows ? 2 * std::ssize(block->bytes) : 0;
      const std::int64_t wanted = needed_until > offset ? needed_until - offset : guess;
      const std::int64_t length = std::clamp<std::int64_t>(std::max(wanted, std::ssize(into)),
                                                           kFirstReadAhead, kLargestReadAhead);
      block = keep(fetch(offset, offset + std::min(length, size_ - offset), call));
    }
    const auto count = static_cast<std::size_t>(std::min(block->end() - offset, std::ssize(into)));
    std::copy_n(block->bytes.begin() + (offset - block->offset), count, into.begin());
    return count;
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return size_; }
  void check_unchanged(Call& call) const override { slow_->check_unchanged(call); }

 private:
  [[nodiscard]] std::shared_ptr<Block> block_at_or_below(std::int64_t offset) const {
    return std::static_pointer_cast<Block>(blocks_.find_at_or_below(offset));
  }

  Block fetch(std::int64_t offset, std::int64_t end, Call& call) {
    const std::shared_ptr<Block> next = block_at_or_below(end - 1);
    if (next && next->offset > offset && next->end() >= end) end = next->offset;
    Block block{offset, std::vector<std::byte>(end - offset)};
    const auto start = std::chrono::steady_clock::now();
    std::size_t filled = 0;
    do {
      const std::size_t count = slow_->read(offset + static_cast<std::int64_t>(filled),
                                            std::span(block.bytes).subspan(filled), end, call);
      if (count == 0) {
        throw ReadError(call.source(), "it ended before its stated length; try again", EIO);
      }
      filled += count;
    } while (filled < block.bytes.size() && call.can_read_ahead(start));
    block.bytes.resize(filled);
    block.bytes.shrink_to_fit();
    return block;
  }

  std::shared_ptr<Block> keep(Block fetched) {
    auto block = std::make_shared<Block>(std::move(fetched));
    // A block inside this one would hide the rest of it from `block_at_or_below`.
    for (std::shared_ptr<Block> inner; (inner = block_at_or_below(block->end() - 1)) &&
                                       inner->offset >= block->offset;) {
      static_cast<void>(blocks_.take(inner->offset));
    }
    blocks_.put(block->offset, block, block->bytes.size());
    return block;
  }

  StorePtr slow_;
  std::int64_t size_;
  Shelf blocks_{kKeptBytes};
};

}  // namespace

StorePtr with_read_ahead(StorePtr slow, std::vector<std::byte> head) {
  return std::make_shared<ReadAheadStore>(std::move(slow), std::move(head));
}

}  // namespace surereel::detail
