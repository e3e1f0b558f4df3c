#pragma once

#include <array>
#include <csignal>

#include "surereel/stop.h"

namespace surereel::cli {

/// Holds back the signals that end a process, so that calls can stop and remove their unfinished
/// files. Its destruction delivers the one that came. A second one does not wait.
class Interrupts {
 public:
  Interrupts();
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  ~Interrupts();

  /// It ends a call once a signal has come.
  [[nodiscard]] const Stop& stop() const noexcept { return stop_; }

 private:
  static constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};

  std::array<void (*)(int), kSignals.size()> earlier_{};
  Stop stop_;
};

}  // namespace surereel::cli
