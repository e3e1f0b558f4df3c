#pragma once

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "surereel/options.h"

namespace surereel::detail::loader {

/// Holds the first warning of each kind about one file, until any of its clips is delivered.
class WarningBox {
 public:
  void add(const Warning& warning) {
    const std::scoped_lock lock(mutex_);
    if (std::ranges::find(all_, warning.code, &Warning::code) == all_.end())
      all_.push_back(warning);
  }

  [[nodiscard]] std::vector<Warning> take() {
    const std::scoped_lock lock(mutex_);
    return {all_.begin() + std::exchange(taken_, std::ssize(all_)), all_.end()};
  }

 private:
  std::mutex mutex_;
  std::vector<Warning> all_;
  std::ptrdiff_t taken_ = 0;
};

}  // namespace surereel::detail::loader
