#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <atomic>
#include <memory>

namespace surereel::detail {

/// Remembers which process made something, so that a forked child can tell what it inherited.
class ForkGeneration {
 public:
  [[nodiscard]] bool inherited() const noexcept { return maker_ != getpid(); }

 private:
  pid_t maker_ = getpid();
};

/// One T for each process. A forked child starts a new T and abandons its parent's, whose locks
/// may be held by threads that no longer exist.
template <class T>
class PerProcess {
 public:
  PerProcess() = default;
  PerProcess(const PerProcess&) = delete;
  PerProcess& operator=(const PerProcess&) = delete;
  ~PerProcess() {
    const Slot* slot = slot_.load();
    if (slot != nullptr && !slot->generation.inherited()) delete slot;
  }

  T& get() {
    Slot* slot = slot_.load(std::memory_order_acquire);
    while (slot == nullptr || slot->generation.inherited()) {
      auto fresh = std::make_unique<Slot>();
      if (slot_.compare_exchange_strong(slot, fresh.get())) slot = fresh.release();
    }
    return slot->value;
  }

 private:
  struct Slot {
    ForkGeneration generation;
    T value{};
  };
  std::atomic<Slot*> slot_{nullptr};
};

/// The process's own T. It is never destroyed, since other threads may use it during exit, and it
/// takes no initialisation lock that a fork could leave held.
template <class T>
T& process_wide() {
  static constinit std::atomic<PerProcess<T>*> holder{nullptr};
  PerProcess<T>* current = holder.load(std::memory_order_acquire);
  if (current == nullptr) {
    auto fresh = std::make_unique<PerProcess<T>>();
    if (holder.compare_exchange_strong(current, fresh.get())) current = fresh.release();
  }
  return current->get();
}

}  // namespace surereel::detail
