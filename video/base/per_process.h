#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace surereel::detail {

/// How many forks lie between this process and the one that loaded the library. Asking for the
/// process's ID instead would be a system call, several times for each frame.
[[nodiscard]] std::uint32_t forks_so_far() noexcept;

/// Remembers which process made something, so that a forked child can tell what it inherited.
class ForkGeneration {
 public:
  [[nodiscard]] bool inherited() const noexcept { return maker_ != forks_so_far(); }

 private:
  std::uint32_t maker_ = forks_so_far();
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
