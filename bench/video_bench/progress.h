#pragma once

#include <atomic>
#include <cstdint>
#include <string>

namespace surereel::bench {

/// Counts frames. One process writes it and another draws it.
struct Progress {
  std::atomic<std::int64_t> done{0};
  /// 0 if unknown.
  std::atomic<std::int64_t> total{0};
};

/// A line on stderr, if that is a terminal. It is wiped on destruction, and on Ctrl-C.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void draw(const Progress& progress) const;

 private:
  std::string label_;
  bool shown_;
  void (*interrupt_handler_)(int) = nullptr;
};

}  // namespace surereel::bench
