#include "video_bench/child.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>

#include "cli/progress_bar.h"
#include "cli/status.h"
#include "os/descriptor.h"

namespace surereel::bench {
namespace {

constexpr int kRedrawMilliseconds = 100;

struct SharedPage {
  Progress progress;
  Pass pass;
};
static_assert(std::is_trivially_copyable_v<Pass>);

void check_system(bool succeeded, const char* action) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), action);
}

std::shared_ptr<SharedPage> map_shared_page() {
  void* memory =
      mmap(nullptr, sizeof(SharedPage), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  check_system(memory != MAP_FAILED, "cannot share memory");
  return {new (memory) SharedPage, [](SharedPage* page) { munmap(page, sizeof(SharedPage)); }};
}

/// Each warning goes down the pipe with a NUL after it, and then the error if there is one.
[[noreturn]] void be_child(const ChildWork& work, SharedPage& page, int pipe) {
  const auto send = [pipe](const char* message) { dprintf(pipe, "%s%c", message, '\0'); };
  cli::Status status = cli::Status::Ok;
  try {
    page.pass = work(page.progress, [&](const Warning& warning) { send(warning.message.c_str()); });
  } catch (const std::exception& error) {
    send(error.what());
    status = cli::status_of(error);
  }
  _exit(static_cast<int>(status));
}

std::vector<std::string> receive_until_closed(int pipe, const std::string& label,
                                              const Progress& progress) {
  std::vector<std::string> messages(1);
  cli::ProgressBar bar;
  for (;;) {
    const auto done = static_cast<double>(progress.done);
    const auto total = static_cast<double>(progress.total);
    bar.draw(total > 0 ? std::optional(done / total) : std::nullopt,
             fmt::format("{} frames  {}", progress.done.load(), label));
    pollfd readable{pipe, POLLIN, 0};
    if (poll(&readable, 1, kRedrawMilliseconds) <= 0) continue;
    std::array<char, 256> block{};
    const ssize_t count = read(pipe, block.data(), block.size());
    if (count <= 0) break;
    for (const char letter : std::span(block.data(), count)) {
      if (letter == '\0') {
        messages.emplace_back();
      } else {
        messages.back() += letter;
      }
    }
  }
  messages.pop_back();
  return messages;
}

}  // namespace

ChildResult run_in_child(const std::string& label, const ChildWork& work) {
  const std::shared_ptr<SharedPage> page = map_shared_page();
  std::array<int, 2> ends{};
  check_system(pipe2(ends.data(), O_CLOEXEC) == 0, "cannot make a pipe");
  const detail::Descriptor from_child = detail::own_descriptor(ends[0], label);
  detail::Descriptor to_parent = detail::own_descriptor(ends[1], label);

  // If it was inherited as ignored, the child's status would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t parent = getpid();
  const pid_t child = fork();
  check_system(child >= 0, "cannot start a process");
  if (child == 0) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(1);
    be_child(work, *page, *to_parent);
  }
  to_parent.reset();

  std::vector<std::string> messages = receive_until_closed(*from_child, label, page->progress);
  int ending = 0;
  check_system(waitpid(child, &ending, 0) == child, "cannot wait for a process");
  if (ending == 0) return {page->pass, std::move(messages)};
  if (WIFEXITED(ending) && !messages.empty()) {
    throw cli::Failure(static_cast<cli::Status>(WEXITSTATUS(ending)), messages.back());
  }
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the parent has one thread
  const char* cause = WIFSIGNALED(ending) ? strsignal(WTERMSIG(ending)) : "no reason given";
  throw std::runtime_error(fmt::format("the process for \"{}\" died: {}", label, cause));
}

}  // namespace surereel::bench
