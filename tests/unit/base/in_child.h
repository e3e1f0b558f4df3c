#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <functional>

namespace surereel::detail {

/// Whether `work` returns true in a forked child, without hanging there.
inline bool holds_in_child(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(work() ? 0 : 1);
  }
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace surereel::detail
