// Note: reading ahead
//
// A demuxer reads a few kilobytes at a time, and each read of a server costs a round trip. So a
// read takes a whole block: 64 kB at first, and twice as much for each that follows on from the
// last, up to 4 MB. A fetch knows which bytes it will need, and holds them, so that the requests
// for all its GOPs are under way together.
//
// Invariant: no two live blocks overlap, so no byte is fetched twice while anyone keeps it.

#include "io/read_ahead.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "base/per_process.h"
#include "base/shelf.h"

namespace surereel::detail {
namespace {

/// A file may claim any length, and each block that is asked for takes some memory at once.
constexpr std::int64_t kLongestHold = std::int64_t{1} << 30;
constexpr std::size_t kKeptBytes = std::size_t{12} << 20;
/// Once reads have followed one another this far, the next block is asked for before it is needed.
constexpr std::int64_t kSteadyReadAhead = 8 * kFirstReadAhead;
/// A gap this small costs less to fetch than another request does.
constexpr std::int64_t kNearBytes = std::int64_t{32} << 10;

struct Placed {
  Placed(ByteExtent where, std::unique_ptr<Block> bytes, std::int64_t guess)
      : extent(where), block(std::move(bytes)), guessed(guess) {}

  ByteExtent extent;
  std::unique_ptr<Block> block;
  /// How much would have been read with no word from the user. It doubles for as long as reads
  /// follow one another, so a step past the end of a long run that was asked for costs little.
  std::int64_t guessed;
  std::atomic<bool> used = false;
};
using PlacedPtr = std::shared_ptr<Placed>;

/// Finds the blocks that shelves and holds keep alive. No two overlap.
struct BlockMap {
  std::mutex mutex;
  std::map<std::int64_t, std::weak_ptr<Placed>> by_begin;
  std::size_t sweep_at = 0;

  PlacedPtr at_or_below(std::int64_t offset) {
    for (auto above = by_begin.upper_bound(offset); above != by_begin.begin();) {
      if (PlacedPtr found = std::prev(above)->second.lock()) return found;
      by_begin.erase(std::prev(above));
    }
    return nullptr;
  }
  /// Where the next block begins, or `limit` if that is sooner.
  std::int64_t free_until(std::int64_t offset, std::int64_t limit) {
    auto above = by_begin.upper_bound(offset);
    while (above != by_begin.end() && above->second.expired()) above = by_begin.erase(above);
    return above == by_begin.end() ? limit : std::min(above->first, limit);
  }
  void add(const PlacedPtr& placed) {
    by_begin[placed->extent.begin] = placed;
    if (by_begin.size() < sweep_at) return;
    std::erase_if(by_begin, [](const auto& entry) { return entry.second.expired(); });
    sweep_at = 2 * by_begin.size();
  }
};

class ReadAheadStore final : public ByteStore {
 public:
  ReadAheadStore(std::unique_ptr<SlowSource> slow, std::unique_ptr<Block> first, ByteExtent extent)
      : slow_(std::move(slow)), size_(slow_->size()) {
    if (!first) return;
    const auto placed = std::make_shared<Placed>(extent, std::move(first),
                                                 std::max(extent.size(), kFirstReadAhead));
    blocks_.get().add(placed);
    coming_.put(extent.begin, placed, extent.size());
  }

  std::size_t read(std::int64_t offset, std::span<std::byte> into, Call& call) override {
    if (offset >= size_ || into.empty()) return 0;
    const PlacedPtr placed = cover(offset, std::max(std::ssize(into), kFirstReadAhead), call);
    const ByteExtent extent = placed->extent;
    const bool fresh = !placed->used.exchange(true);
    if (fresh) {
      recent_.put(extent.begin, placed, extent.size());
      static_cast<void>(coming_.take(extent.begin));
    }
    try {
      const std::size_t count = placed->block->read(
          offset, into.first(std::min(std::ssize(into), extent.end - offset)), call);
      if (fresh && placed->guessed >= kSteadyReadAhead) look_past(extent.end, call);
      return count;
    } catch (...) {
      // They may be stuck as this one is, and would fail the call that tries again.
      while (coming_.take_nearest(0)) {
      }
      throw;
    }
  }

  ByteHold hold(ByteExtent extent, Call& call) override {
    ByteHold held;
    std::int64_t offset = std::clamp<std::int64_t>(extent.begin, 0, size_);
    const std::int64_t end = std::min(extent.end, offset + std::min(size_ - offset, kLongestHold));
    while (offset < end) {
      PlacedPtr placed = cover(offset, end - offset, call);
      offset = placed->extent.end;
      held.add(offset, std::move(placed));
    }
    return held;
  }

  [[nodiscard]] bool is_slow() const override { return true; }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return size_; }
  [[nodiscard]] std::int64_t modified_at() const override { return slow_->modified_at(); }
  void check_unchanged(Call& call) const override { slow_->check_unchanged(call); }

 private:
  /// The block that has this byte. A new one stops short of the next, so nothing is fetched twice.
  PlacedPtr cover(std::int64_t offset, std::int64_t wanted, Call& call) {
    BlockMap& blocks = blocks_.get();
    const std::scoped_lock lock(blocks.mutex);
    PlacedPtr before = blocks.at_or_below(offset);
    if (before && offset < before->extent.end) return before;
    const bool follows = before && before->used && offset - before->extent.end < before->guessed;
    const std::int64_t guess = follows ? 2 * before->guessed : 0;
    const std::int64_t length = std::min({std::max(guess, wanted), kLargestBlock, size_ - offset});
    const ByteExtent extent{offset, blocks.free_until(offset, offset + length)};
    auto placed = std::make_shared<Placed>(extent, slow_->ask(extent, call),
                                           std::max(std::min(guess, length), kFirstReadAhead));
    blocks.add(placed);
    return placed;
  }

  void look_past(std::int64_t end, Call& call) {
    if (end >= size_) return;
    const PlacedPtr next = cover(end, kFirstReadAhead, call);
    if (!next->used) coming_.put(end, next, next->extent.size());
  }

  std::unique_ptr<SlowSource> slow_;
  std::int64_t size_;
  PerProcess<BlockMap> blocks_;
  Shelf<Placed> recent_{kKeptBytes};
  /// Asked for on a guess, and not yet read.
  Shelf<Placed> coming_{kKeptBytes};
};

}  // namespace

StorePtr with_read_ahead(std::unique_ptr<SlowSource> slow, std::unique_ptr<Block> first,
                         ByteExtent extent) {
  return std::make_shared<ReadAheadStore>(std::move(slow), std::move(first), extent);
}

std::vector<ByteHold> hold_together(ByteStore& store, std::span<const ByteExtent> extents,
                                    Call& call) {
  std::vector<ByteHold> holds;
  for (auto first = extents.begin(); first != extents.end(); call.check()) {
    ByteExtent merged = *first;
    auto last = first + 1;
    for (; last != extents.end() && last->begin >= merged.begin &&
           last->begin - merged.end <= kNearBytes;
         ++last) {
      merged.end = std::max(merged.end, last->end);
    }
    const ByteHold all = store.hold(merged, call);
    for (; first != last; ++first) holds.push_back(store.hold(*first, call));
  }
  return holds;
}

}  // namespace surereel::detail
