#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "base/buffer_pool.h"
#include "base/in_child.h"
#include "base/shelf.h"

namespace surereel::detail {
namespace {

TEST(Shelf, DropsItsOwnOldestWhenFull) {
  const Shelf<int> shelf(100);
  const Shelf<int> other(100);
  other.put(0, std::make_shared<int>(), 100);
  for (int key = 0; key < 3; ++key) shelf.put(10 * key, std::make_shared<int>(key), 50);
  shelf.put(30, std::make_shared<int>(), 101);
  EXPECT_FALSE(shelf.find(0) || shelf.find(30) || shelf.find_at_or_below(9));
  EXPECT_TRUE(other.find(0));
  EXPECT_EQ(shelf.find_at_or_below(19), shelf.find(10));
  EXPECT_EQ(*shelf.take_nearest(5), 1);
  EXPECT_TRUE(shelf.take(20));
  EXPECT_FALSE(shelf.take_nearest(20));
}

TEST(Shelf, KeepsNoMoreThingsThanItMay) {
  const Shelf<int> shelf(100, 2);
  for (int key = 0; key < 3; ++key) shelf.put(key, std::make_shared<int>(key), 1);
  EXPECT_FALSE(shelf.find(0));
  EXPECT_TRUE(shelf.find(1) && shelf.find(2));
}

TEST(Shelf, AllShelvesShareOneCap) {
  const Shelf<void> first(kShelvedBytes);
  const Shelf<int> second(kShelvedBytes);
  // Freeing an evicted thing may itself use a shelf.
  first.put(0, std::make_shared<std::shared_ptr<void>>(pooled_buffer(8192)), kShelvedBytes);
  second.put(0, std::make_shared<int>(), 1);
  EXPECT_FALSE(first.find(0));
  EXPECT_TRUE(second.find(0));
}

TEST(Shelf, IsEmptyAndUsableInAChildForkedWhileItIsBusy) {
  const Shelf<int> shelf(100);
  shelf.put(0, std::make_shared<int>(), 1);
  std::atomic<bool> started = false;
  const std::jthread busy([&](std::stop_token stopping) {
    for (started = true; !stopping.stop_requested();) static_cast<void>(shelf.find(0));
  });
  while (!started) std::this_thread::yield();
  for (int round = 0; round < 20; ++round) {
    EXPECT_TRUE(holds_in_child([&] { return !shelf.find(0) && pooled_buffer(8192); }));
  }
}

TEST(BufferPool, ReusesAlignedMemory) {
  for (const std::size_t bytes : {5000, 3 << 20}) {
    const void* address = pooled_buffer(bytes).get();
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(address) % kBufferAlignment, 0);
    const std::shared_ptr<void> again = pooled_buffer(bytes);
    EXPECT_EQ(again.get(), address);
    EXPECT_NE(pooled_buffer(bytes).get(), address);
  }
}

}  // namespace
}  // namespace surereel::detail
