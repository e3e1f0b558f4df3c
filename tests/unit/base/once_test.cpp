#include "base/once.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>
#include <vector>

namespace surereel::detail {
namespace {

std::atomic<int> calls{0};
int count_call() { return ++calls; }

TEST(Once, RunsOnceAmongThreads) {
  {
    std::vector<std::jthread> threads(8);
    for (auto& thread : threads) thread = std::jthread([] { EXPECT_EQ(once<count_call>(), 1); });
  }
  EXPECT_EQ(calls, 1);
}

std::atomic<bool> entered{false};
std::atomic<bool> released{false};

pid_t maker_once_released() {
  entered = true;
  while (!released) std::this_thread::yield();
  return getpid();
}

TEST(Once, ChildForkedDuringTheFirstCallMakesItsOwn) {
  std::jthread first([] { EXPECT_EQ(once<maker_once_released>(), getpid()); });
  while (!entered) std::this_thread::yield();
  const pid_t child = fork();
  released = true;
  if (child == 0) {
    alarm(10);
    _exit(once<maker_once_released>() == getpid() ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace surereel::detail
