#include "os/threads.h"

#include <gtest/gtest.h>
#include <pthread.h>

#include <fstream>

#include "base/finally.h"
#include "base/in_child.h"
#include "base/owned_call.h"

namespace surereel::detail {
namespace {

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
