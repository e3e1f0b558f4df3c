#include "video_bench/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace surereel::bench {
namespace {

constexpr std::string_view kWipeLine = "\r\x1b[K";
constexpr std::int64_t kBarCells = 24;

void write_to_terminal(std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

/// Dying of the signal, and not just exiting, tells a shell to stop its loop too.
void wipe_and_die(int signal) {
  write_to_terminal(kWipeLine);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), shown_(isatty(STDERR_FILENO) != 0) {
  if (!shown_) return;
  interrupt_handler_ = std::signal(SIGINT, wipe_and_die);
  if (interrupt_handler_ == SIG_IGN) std::signal(SIGINT, SIG_IGN);
}

ProgressBar::~ProgressBar() {
  if (!shown_) return;
  write_to_terminal(kWipeLine);
  std::signal(SIGINT, interrupt_handler_);
}

void ProgressBar::draw(const Progress& progress) const {
  if (!shown_) return;
  const std::int64_t done = progress.done;
  const std::int64_t total = progress.total;
  std::string line = fmt::format("{} frames  {}", done, label_);
  if (total > 0) {
    // A header's count may be too low.
    const std::int64_t percent = std::min(done, total) * 100 / total;
    line = fmt::format("[{:{}}] {:3}%  {}", std::string(percent * kBarCells / 100, '#'), kBarCells,
                       percent, line);
  }
  // A line that wraps could not be wiped.
  write_to_terminal(fmt::format("{}{}", kWipeLine, line.substr(0, terminal_columns() - 1)));
}

}  // namespace surereel::bench
