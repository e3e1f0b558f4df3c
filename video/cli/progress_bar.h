#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

namespace surereel::cli {

/// A line on stderr, if that is a terminal. It is wiped on destruction, and on Ctrl-C.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// With the share that is done, it shows a bar and the time left. It may be called often.
  void draw(std::optional<double> share, std::string_view caption = {});
  /// Before anything else is printed.
  void wipe();

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::string time_left(double share, Clock::time_point now);

  bool shown_;
  void (*interrupt_handler_)(int) = nullptr;
  std::optional<Clock::time_point> drawn_;
  std::deque<std::pair<Clock::time_point, double>> marks_;
};

}  // namespace surereel::cli
