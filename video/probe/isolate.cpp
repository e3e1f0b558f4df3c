#include "probe/isolate.h"

#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstddef>
#include <memory>

namespace surereel::detail {
namespace {

constexpr std::array kFaults = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
constexpr int kCrashStatus = 86;
/// Room for the work, the dynamic linker and a signal frame that holds every vector register.
constexpr std::size_t kStackBytes = std::size_t{256} << 10;

struct Job {
  void (*work)(void*);
  void* argument;
};

/// Not `_exit`, which sanitizers hook to finalise state that the parent still needs.
void leave_crashed(int /*signal*/) { syscall(SYS_exit, kCrashStatus); }

int child_main(void* job) {
  // Without CLONE_SIGHAND the handlers are this child's own. It keeps other signals blocked.
  struct sigaction action {};
  action.sa_handler = leave_crashed;
  sigset_t faults;
  sigemptyset(&faults);
  for (const int fault : kFaults) {
    if (sigaction(fault, &action, nullptr) != 0) return 1;
    sigaddset(&faults, fault);
  }
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);

  const auto [work, argument] = *static_cast<const Job*>(job);
  work(argument);
  return 0;
}

}  // namespace

TrialResult run_isolated(void (*work)(void*), void* argument) {
  using Stack = std::array<std::max_align_t, kStackBytes / sizeof(std::max_align_t)>;
  const auto stack = std::make_unique_for_overwrite<Stack>();
  Job job{work, argument};

  // The child starts with the host's handlers, which must never run in it.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  // The flags name no exit signal, so only a wait with __WCLONE can see this child.
  const pid_t child = clone(child_main, stack->end(), CLONE_VM | CLONE_VFORK, &job);
  int status = 0;
  const bool ended = child > 0 && waitpid(child, &status, static_cast<int>(__WCLONE)) == child;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);

  if (!ended || !WIFEXITED(status)) return TrialResult::CouldNotRun;
  if (WEXITSTATUS(status) == kCrashStatus) return TrialResult::Crashed;
  return WEXITSTATUS(status) == 0 ? TrialResult::Passed : TrialResult::CouldNotRun;
}

}  // namespace surereel::detail
