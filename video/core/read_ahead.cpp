#include <algorithm>
#include <cerrno>
#include <vector>

#include "core/byte_store.h"
#include "core/shelf.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

constexpr std::int64_t kFirstReadAhead = std::int64_t{64} << 10;
constexpr std::int64_t kLargestReadAhead = std::int64_t{4} << 20;
constexpr std::size_t kKeptBytes = std::size_t{12} << 20;

struct Block {
  std::int64_t offset;
  std::vector<std::byte> bytes;

  [[nodiscard]] std::int64_t end() const { return offset + std::ssize(bytes); }
};

class ReadAheadStore final : public ByteStore {
 public:
  explicit ReadAheadStore(StorePtr slow)
      : slow_(std::move(slow)), size_(slow_->size().value_or(0)) {}

  std::size_t read(std::int64_t offset, std::span<std::byte> into, std::int64_t needed_until,
                   Call& call) override {
    if (offset >= size_ || into.empty()) return 0;
    auto block = std::static_pointer_cast<Block>(blocks_.find_at_or_below(offset));
    if (!block || block->end() <= offset) {
      // With no word from the user, the reads double for as long as they follow one another.
      const bool follows = block && offset - block->end() < std::ssize(block->bytes);
      const std::int64_t guess = follows ? 2 * std::ssize(block->bytes) : 0;
      const std::int64_t wanted = needed_until > offset ? needed_until - offset : guess;
      const std::int64_t length = std::clamp<std::int64_t>(std::max(wanted, std::ssize(into)),
                                                           kFirstReadAhead, kLargestReadAhead);
      block = fetch(offset, std::min(length, size_ - offset), call);
    }
    const auto count = static_cast<std::size_t>(std::min(block->end() - offset, std::ssize(into)));
    std::copy_n(block->bytes.begin() + (offset - block->offset), count, into.begin());
    return count;
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return size_; }
  void check_unchanged(Call& call) const override { slow_->check_unchanged(call); }

 private:
  std::shared_ptr<Block> fetch(std::int64_t offset, std::int64_t length, Call& call) {
    auto block = std::make_shared<Block>(Block{offset, std::vector<std::byte>(length)});
    if (slow_->read_fully(offset, block->bytes, offset + length, call) < block->bytes.size()) {
      throw ReadError(call.source(), "it ended before its stated length; try again", EIO);
    }
    blocks_.put(offset, block, block->bytes.size());
    return block;
  }

  StorePtr slow_;
  std::int64_t size_;
  Shelf blocks_{kKeptBytes};
};

}  // namespace

StorePtr with_read_ahead(StorePtr slow) {
  return std::make_shared<ReadAheadStore>(std::move(slow));
}

}  // namespace surereel::detail
