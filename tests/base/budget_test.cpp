#include <gtest/gtest.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>

#include "base/buffer_pool.h"
#include "base/finally.h"
#include "base/owned_call.h"
#include "base/shelf.h"
#include "os/threads.h"

namespace surereel::detail {
namespace {

/// Whether `work` returns true in a forked child, without hanging there.
bool holds_in_child(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(work() ? 0 : 1);
  }
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

TEST(Shelf, DropsItsOwnOldestWhenFull) {
  const Shelf shelf(100);
  const Shelf other(100);
  other.put(0, std::make_shared<int>(), 100);
  for (int key = 0; key < 3; ++key) shelf.put(10 * key, std::make_shared<int>(key), 50);
  shelf.put(30, std::make_shared<int>(), 101);
  EXPECT_FALSE(shelf.find(0) || shelf.find(30) || shelf.find_at_or_below(9));
  EXPECT_TRUE(other.find(0));
  EXPECT_EQ(shelf.find_at_or_below(19), shelf.find(10));
  EXPECT_EQ(*std::static_pointer_cast<int>(shelf.take_nearest(5)), 1);
  EXPECT_TRUE(shelf.take(20));
  EXPECT_FALSE(shelf.take_nearest(20));
}

TEST(Shelf, AllShelvesShareOneCap) {
  const Shelf first(Shelf::kProcessCapacity);
  const Shelf second(Shelf::kProcessCapacity);
  // Freeing an evicted thing may itself use a shelf.
  first.put(0, std::make_shared<std::shared_ptr<void>>(pooled_buffer(8192)),
            Shelf::kProcessCapacity);
  second.put(0, std::make_shared<int>(), 1);
  EXPECT_FALSE(first.find(0));
  EXPECT_TRUE(second.find(0));
}

TEST(Shelf, IsEmptyAndUsableInAChildForkedWhileItIsBusy) {
  const Shelf shelf(100);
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

TEST(ThreadBudget, IsSharedAndGivenBack) {
  const int whole = ThreadLease(0).count();
  EXPECT_EQ(whole, std::min(usable_cores(), 16));
  {
    const ThreadLease greedy(200);
    EXPECT_EQ(greedy.count(), 200);
    EXPECT_EQ(ThreadLease(0).count(), 1);
    EXPECT_TRUE(holds_in_child([&] { return ThreadLease(0).count() == whole; }));
  }
  EXPECT_EQ(ThreadLease(0).count(), whole);
}

TEST(ThreadBudget, TakesTheTightestQuotaOfNestedCgroups) {
  const std::filesystem::path root = testing::TempDir() + "cgroups-" + std::to_string(getpid());
  const Finally tidy([&] { std::filesystem::remove_all(root); });
  std::filesystem::create_directories(root / "pod/job");
  std::ofstream(root / "pod/job/cpu.max") << "max 100000\n";
  EXPECT_EQ(cgroup_quota(root, "pod/job"), std::nullopt);
  std::ofstream(root / "pod/cpu.max") << "250000 100000\n";
  std::ofstream(root / "cpu.max") << "800000 100000\n";
  EXPECT_EQ(cgroup_quota(root, "pod/job"), 3);
}

TEST(ThreadBudget, WorkIsDoneEvenIfNoThreadCanStart) {
  EXPECT_TRUE(holds_in_child([] {
    pthread_attr_t unmappable;
    pthread_attr_init(&unmappable);
    pthread_attr_setstacksize(&unmappable, std::size_t{1} << 60);
    pthread_setattr_default_np(&unmappable);
    OwnedCall owned;
    std::atomic<int> done = 0;
    run_on_threads(3, owned.call, [&](int worker) { done += 1 << worker; });
    return done == 0b111;
  }));
}

}  // namespace
}  // namespace surereel::detail
