#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <utility>

#include "core/call.h"
#include "surereel/error.h"

namespace surereel::detail {

/// Applies `on_damage` to an audio stream, with one warning at most.
class AudioDamage {
 public:
  explicit AudioDamage(const Options& options) : policy_(options.on_damage) {}

  /// With no time, the damage runs to the end.
  void report(std::optional<double> seconds, Call& call) {
    const std::string what = seconds ? fmt::format("its audio is damaged near {:.3f} s", *seconds)
                                     : "the end of its audio is damaged";
    if (policy_ == OnDamage::Raise) {
      throw DamageError(call.source(), what + "; on_damage=\"warn\" reads on");
    }
    if (!std::exchange(warned_, true)) {
      call.warn(WarningCode::Damage, what + "; the samples that decode keep their times");
    }
  }

 private:
  OnDamage policy_;
  bool warned_ = false;
};

}  // namespace surereel::detail
