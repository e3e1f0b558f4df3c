#include "cli/progress_bar.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <utility>

namespace surereel::cli {
namespace {

constexpr std::string_view kWipeLine = "\r\x1b[K";
constexpr int kBarCells = 24;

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

std::string as_clock(double seconds) {
  const auto whole = static_cast<std::int64_t>(std::min(seconds + 0.5, 1e9));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

ProgressBar::ProgressBar() : shown_(isatty(STDERR_FILENO) != 0) {
  if (!shown_) return;
  interrupt_handler_ = std::signal(SIGINT, wipe_and_die);
  if (interrupt_handler_ == SIG_IGN) std::signal(SIGINT, SIG_IGN);
}

ProgressBar::~ProgressBar() {
  if (!shown_) return;
  write_to_terminal(kWipeLine);
  std::signal(SIGINT, interrupt_handler_);
}

void ProgressBar::draw(std::optional<double> share, std::string_view caption) {
  constexpr std::chrono::milliseconds kRedraw{100};
  const Clock::time_point now = Clock::now();
  if (!shown_ || (drawn_ && now - *drawn_ < kRedraw)) return;
  drawn_ = now;
  std::string line(caption);
  if (share) {
    const double done = std::clamp(*share, 0.0, 1.0);
    const auto percent = static_cast<int>(100 * done);
    line = fmt::format("[{:{}}] {:3}%  {}{}", std::string(percent * kBarCells / 100, '#'),
                       kBarCells, percent, time_left(done, now), caption);
  }
  // A line that wraps could not be wiped.
  write_to_terminal(fmt::format("{}{}", kWipeLine, line.substr(0, terminal_columns() - 1)));
}

std::string ProgressBar::time_left(double share, Clock::time_point now) {
  // By the recent pace, since work that was found done already goes by in no time.
  constexpr std::chrono::seconds kInterval{1};
  constexpr std::size_t kMostMarks = 60;
  if (marks_.empty() || now - marks_.back().first >= kInterval) marks_.emplace_back(now, share);
  if (marks_.size() > kMostMarks) marks_.pop_front();
  const auto& [then, share_then] = marks_.front();
  if (share <= share_then) return "";
  const std::chrono::duration<double> taken = now - then;
  return as_clock(taken.count() * (1 - share) / (share - share_then)) + " left  ";
}

void ProgressBar::wipe() {
  if (std::exchange(drawn_, std::nullopt)) write_to_terminal(kWipeLine);
}

}  // namespace surereel::cli
