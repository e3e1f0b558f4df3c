#include <algorithm>
#include <cerrno>
#include <vector>

#include "base/shelf.h"
#include "io/byte_store.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

constexpr std::int64_t kLargestReadAhead = std::int64_t{4} << 20;
constexpr std::size_t kKeptBytes = std::size_t{12} << 20;

struct Block {
  std::int64_t offset;
  std::vector<std::byte> bytes;
  /// How much would have been read with no word from the user. It doubles for as long as reads
  /// follow one another, so a step past the end of a long run that was asked for costs little.
  std::int64_t guessed;

  [[nodiscard]] std::int64_t end() const { return offset + std::ssize(bytes); }
};

class ReadAheadStore final : public ByteStore {
 public:
  ReadAheadStore(StorePtr slow, std::vector<std::byte> head)
      : slow_(std::move(slow)), size_(slow_->size().value_or(0)) {
    if (!head.empty()) keep(0, std::move(head), kFirstReadAhead);
  }

  std::size_t read(std::int64_t offset, std::span<std::byte> into, std::int64_t needed_until,
                   Call& call) override {
    if (offset >= size_ || into.empty()) return 0;
    std::shared_ptr<Block> block = blocks_.find_at_or_below(offset);
    if (!block || block->end() <= offset) {
      const bool follows = block && offset - block->end() < std::ssize(block->bytes);
      const std::int64_t guess = std::max(follows ? 2 * block->guessed : 0, kFirstReadAhead);
      const std::int64_t length =
          std::min(std::max({guess, needed_until - offset, std::ssize(into)}), kLargestReadAhead);
      std::vector<std::byte> bytes = fetch(offset, std::min(length, size_ - offset), call);
      block = keep(offset, std::move(bytes), guess);
    }
    const auto count = static_cast<std::size_t>(std::min(block->end() - offset, std::ssize(into)));
    std::copy_n(block->bytes.begin() + (offset - block->offset), count, into.begin());
    return count;
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return size_; }
  void check_unchanged(Call& call) const override { slow_->check_unchanged(call); }

 private:
  /// It stops short of any block that is kept, so nothing is fetched twice.
  std::vector<std::byte> fetch(std::int64_t offset, std::int64_t length, Call& call) {
    std::shared_ptr<Block> next;
    while ((next = blocks_.find_at_or_below(offset + length - 1)) && next->offset > offset) {
      length = next->offset - offset;
    }
    std::vector<std::byte> bytes(length);
    const auto start = std::chrono::steady_clock::now();
    std::size_t filled = 0;
    do {
      const std::size_t count =
          slow_->read(offset + static_cast<std::int64_t>(filled), std::span(bytes).subspan(filled),
                      offset + length, call);
      if (count == 0) {
        throw ReadError(call.source(), "it ended before its stated length; try again", EIO);
      }
      filled += count;
    } while (filled < bytes.size() && call.can_read_ahead(start));
    bytes.resize(filled);
    bytes.shrink_to_fit();
    return bytes;
  }

  std::shared_ptr<Block> keep(std::int64_t offset, std::vector<std::byte> bytes,
                              std::int64_t guess) {
    const std::int64_t guessed = std::min(guess, std::ssize(bytes));
    auto block = std::make_shared<Block>(Block{offset, std::move(bytes), guessed});
    blocks_.put(offset, block, block->bytes.size());
    return block;
  }

  StorePtr slow_;
  std::int64_t size_;
  Shelf<Block> blocks_{kKeptBytes};
};

}  // namespace

StorePtr with_read_ahead(StorePtr slow, std::vector<std::byte> head) {
  return std::make_shared<ReadAheadStore>(std::move(slow), std::move(head));
}

}  // namespace surereel::detail
