#include "base/idle_cache.h"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/per_process.h"

namespace surereel::detail::idle_cache {
namespace {

struct Shelved {
  const Allowance* shelf;
  std::int64_t key;
  Thing item;
  std::size_t bytes;
  std::uint64_t arrival;
};
using AgeList = std::list<Shelved>;

struct Contents {
  std::map<std::uint64_t, AgeList::iterator> by_arrival;
  std::map<std::pair<std::int64_t, std::uint64_t>, AgeList::iterator> by_key;
  std::size_t bytes = 0;
};

struct IdleCache {
  std::mutex mutex;
  AgeList oldest_first;
  std::unordered_map<const Allowance*, Contents> shelves;
  std::size_t bytes = 0;
  std::uint64_t arrivals = 0;

  /// Callers drop the result after unlocking: freeing a decoder is slow and may shelve buffers.
  Thing remove(AgeList::iterator entry) {
    Contents& contents = shelves.at(entry->shelf);
    contents.by_key.erase({entry->key, entry->arrival});
    contents.by_arrival.erase(entry->arrival);
    contents.bytes -= entry->bytes;
    bytes -= entry->bytes;
    Thing item = std::move(entry->item);
    oldest_first.erase(entry);
    return item;
  }

  /// The newest entry with the greatest key up to `key`, or else the lowest key.
  std::optional<AgeList::iterator> nearest(const Allowance* shelf, std::int64_t key) {
    const auto found = shelves.find(shelf);
    if (found == shelves.end() || found->second.by_key.empty()) return std::nullopt;
    auto place = found->second.by_key.upper_bound({key, UINT64_MAX});
    if (place != found->second.by_key.begin()) --place;
    return place->second;
  }
};

}  // namespace

void put(const Allowance& shelf, std::int64_t key, Thing thing, std::size_t bytes) {
  if (bytes > shelf.bytes || shelf.count == 0) return;
  std::vector<Thing> evicted;
  auto& cache = process_wide<IdleCache>();
  const std::scoped_lock lock(cache.mutex);
  Contents& contents = cache.shelves[&shelf];
  while (contents.bytes + bytes > shelf.bytes || contents.by_key.size() >= shelf.count) {
    evicted.push_back(cache.remove(contents.by_arrival.begin()->second));
  }
  while (cache.bytes + bytes > std::max(kShelvedBytes, shelf.bytes)) {
    evicted.push_back(cache.remove(cache.oldest_first.begin()));
  }
  cache.oldest_first.push_back({&shelf, key, std::move(thing), bytes, ++cache.arrivals});
  contents.by_key.emplace(std::pair(key, cache.arrivals), std::prev(cache.oldest_first.end()));
  contents.by_arrival.emplace(cache.arrivals, std::prev(cache.oldest_first.end()));
  contents.bytes += bytes;
  cache.bytes += bytes;
}

Thing get(const Allowance& shelf, std::int64_t key, Match match, bool remove) {
  auto& cache = process_wide<IdleCache>();
  const std::scoped_lock lock(cache.mutex);
  const auto entry = cache.nearest(&shelf, key);
  if (!entry || (match == Match::Exact && (*entry)->key != key) ||
      (match == Match::AtOrBelow && (*entry)->key > key)) {
    return nullptr;
  }
  return remove ? cache.remove(*entry) : (*entry)->item;
}

void clear(const Allowance& shelf) {
  std::vector<Thing> removed;
  auto& cache = process_wide<IdleCache>();
  const std::scoped_lock lock(cache.mutex);
  while (const auto entry = cache.nearest(&shelf, 0)) removed.push_back(cache.remove(*entry));
  cache.shelves.erase(&shelf);
}

}  // namespace surereel::detail::idle_cache
