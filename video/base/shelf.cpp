#include "base/shelf.h"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/per_process.h"

namespace surereel::detail {
namespace {

struct Shelved {
  const Shelf* shelf;
  std::int64_t key;
  Shelf::Item item;
  std::size_t bytes;
};
using AgeList = std::list<Shelved>;

struct Contents {
  std::multimap<std::int64_t, AgeList::iterator> by_key;
  std::size_t bytes = 0;
};

struct Storeroom {
  std::mutex mutex;
  AgeList oldest_first;
  std::unordered_map<const Shelf*, Contents> shelves;
  std::size_t bytes = 0;

  /// Callers drop the result after unlocking: freeing a decoder is slow and may shelve buffers.
  Shelf::Item remove(AgeList::iterator entry) {
    Contents& contents = shelves.at(entry->shelf);
    auto place = contents.by_key.lower_bound(entry->key);
    while (place->second != entry) ++place;
    contents.by_key.erase(place);
    contents.bytes -= entry->bytes;
    bytes -= entry->bytes;
    Shelf::Item item = std::move(entry->item);
    oldest_first.erase(entry);
    return item;
  }

  /// The newest entry with the greatest key up to `key`, or else the lowest key.
  std::optional<AgeList::iterator> nearest(const Shelf* shelf, std::int64_t key) {
    const auto found = shelves.find(shelf);
    if (found == shelves.end() || found->second.by_key.empty()) return std::nullopt;
    auto place = found->second.by_key.upper_bound(key);
    if (place != found->second.by_key.begin()) --place;
    return place->second;
  }
};

}  // namespace

Shelf::Shelf(std::size_t capacity) : capacity_(capacity) {}

void Shelf::put(std::int64_t key, Item item, std::size_t bytes) const {
  if (bytes > capacity_) return;
  std::vector<Item> evicted;
  auto& room = process_wide<Storeroom>();
  const std::scoped_lock lock(room.mutex);
  Contents& contents = room.shelves[this];
  for (auto entry = room.oldest_first.begin(); entry != room.oldest_first.end();) {
    const bool process_full = room.bytes + bytes > std::max(kProcessCapacity, capacity_);
    const bool shelf_full = contents.bytes + bytes > capacity_;
    if (!process_full && !shelf_full) break;
    const auto candidate = entry++;
    if (!shelf_full || candidate->shelf == this) evicted.push_back(room.remove(candidate));
  }
  room.oldest_first.push_back({this, key, std::move(item), bytes});
  contents.by_key.emplace(key, std::prev(room.oldest_first.end()));
  contents.bytes += bytes;
  room.bytes += bytes;
}

Shelf::Item Shelf::take(std::int64_t key) const {
  auto& room = process_wide<Storeroom>();
  const std::scoped_lock lock(room.mutex);
  const auto entry = room.nearest(this, key);
  return entry && (*entry)->key == key ? room.remove(*entry) : nullptr;
}

Shelf::Item Shelf::take_nearest(std::int64_t key) const {
  auto& room = process_wide<Storeroom>();
  const std::scoped_lock lock(room.mutex);
  const auto entry = room.nearest(this, key);
  return entry ? room.remove(*entry) : nullptr;
}

Shelf::Item Shelf::find(std::int64_t key) const {
  auto& room = process_wide<Storeroom>();
  const std::scoped_lock lock(room.mutex);
  const auto entry = room.nearest(this, key);
  return entry && (*entry)->key == key ? (*entry)->item : nullptr;
}

Shelf::Item Shelf::find_at_or_below(std::int64_t key) const {
  auto& room = process_wide<Storeroom>();
  const std::scoped_lock lock(room.mutex);
  const auto entry = room.nearest(this, key);
  return entry && (*entry)->key <= key ? (*entry)->item : nullptr;
}

void Shelf::clear() const {
  std::vector<Item> removed;
  auto& room = process_wide<Storeroom>();
  const std::scoped_lock lock(room.mutex);
  while (const auto entry = room.nearest(this, 0)) removed.push_back(room.remove(*entry));
  room.shelves.erase(this);
}

}  // namespace surereel::detail
