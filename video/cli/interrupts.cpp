#include "cli/interrupts.h"

#include <atomic>

#include "surereel/error.h"

namespace surereel::cli {
namespace {

std::atomic<int> held_signal = 0;

void hold_signal(int signal) {
  held_signal = signal;
  std::signal(signal, SIG_DFL);
}

}  // namespace

Interrupts::Interrupts() {
  // So that a limit on a file's size is an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    earlier_.at(i) = std::signal(kSignals.at(i), hold_signal);
    if (earlier_.at(i) == SIG_IGN) std::signal(kSignals.at(i), SIG_IGN);
  }
  stop_.poll = [] {
    if (held_signal != 0) throw CancelledError("", "interrupted");
  };
}

Interrupts::~Interrupts() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) std::signal(kSignals.at(i), earlier_.at(i));
  if (const int signal = held_signal.exchange(0)) std::raise(signal);
}

}  // namespace surereel::cli
