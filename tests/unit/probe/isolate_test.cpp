#include "probe/isolate.h"

#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>
#include <thread>

// ThreadSanitizer keeps signal handlers in memory of its own, which the child would share.
#ifndef __SANITIZE_THREAD__
namespace surereel::detail {
namespace {

void store_seven(void* target) { *static_cast<volatile int*>(target) = 7; }

TrialResult store_to_a_forbidden_page() {
  void* page = mmap(nullptr, sizeof(int), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const TrialResult outcome = run_isolated(store_seven, page);
  munmap(page, sizeof(int));
  return outcome;
}

std::atomic<int> host_handler_calls{0};
void host_handler(int /*signal*/) { ++host_handler_calls; }

TEST(Isolate, SharesMemoryWithWorkThatPasses) {
  int value = 0;
  EXPECT_EQ(run_isolated(store_seven, &value), TrialResult::Passed);
  EXPECT_EQ(value, 7);
}

TEST(Isolate, HidesACrashFromTheHost) {
  const auto segv_before = std::signal(SIGSEGV, host_handler);
  const auto child_before = std::signal(SIGCHLD, host_handler);
  EXPECT_EQ(store_to_a_forbidden_page(), TrialResult::Crashed);
  EXPECT_EQ(std::signal(SIGSEGV, segv_before), &host_handler);
  EXPECT_EQ(std::signal(SIGCHLD, child_before), &host_handler);
  EXPECT_EQ(host_handler_calls, 0);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG | __WALL), -1) << "a child is left";

  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  EXPECT_EQ(sigismember(&blocked, SIGINT), 0);
}

TEST(Isolate, WorksWhileTheHostIgnoresAndReapsChildren) {
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  const std::jthread reaper([](const std::stop_token& token) {
    while (!token.stop_requested()) waitpid(-1, nullptr, WNOHANG);
  });
  for (int round = 0; round < 20; ++round)
    EXPECT_EQ(store_to_a_forbidden_page(), TrialResult::Crashed);
  EXPECT_EQ(std::signal(SIGCHLD, before), SIG_IGN);
}

TEST(Isolate, SaysSoWhereNoProcessMayStart) {
  // The filter binds this thread alone, and ends with it.
  std::jthread([] {
    std::array<sock_filter, 4> deny_clone = {{
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    }};
    const sock_fprog program{deny_clone.size(), deny_clone.data()};
    ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
    int value = 0;
    EXPECT_EQ(run_isolated(store_seven, &value), TrialResult::CouldNotRun);
    EXPECT_EQ(value, 0);
  }).join();
}

}  // namespace
}  // namespace surereel::detail
#endif
