#pragma once

#include <atomic>
#include <memory>
#include <optional>

namespace surereel::detail {

/// Holds something until it is closed and its last user has finished. It takes no lock, so a fork
/// cannot leave it stuck; a child may only keep the thing for longer than it needs to.
template <class T>
class Closable {
 public:
  class Use {
   public:
    explicit Use(Closable& owner) : owner_(owner), open_(owner.enter()) {}
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use() {
      if (open_) owner_.leave();
    }

    /// False if it was closed first.
    explicit operator bool() const { return open_; }
    T& operator*() const { return *owner_.value_; }

   private:
    Closable& owner_;
    bool open_;
  };

  /// Before it is shared.
  template <class... Arguments>
  T& open(Arguments&&... arguments) {
    return value_.emplace(std::forward<Arguments>(arguments)...);
  }

  void close() {
    if (!closed_.exchange(true)) leave();
  }

 private:
  bool enter() {
    int users = users_;
    while (!closed_ && users > 0) {
      if (users_.compare_exchange_weak(users, users + 1)) return true;
    }
    return false;
  }
  void leave() {
    if (--users_ == 0) value_.reset();
  }

  std::optional<T> value_;
  /// Being open counts as one.
  std::atomic<int> users_ = 1;
  std::atomic<bool> closed_ = false;
};

}  // namespace surereel::detail
