#pragma once

#include <array>
#include <cstdint>

#include "soak/damage.h"
#include "surereel/error.h"

namespace surereel::soak {

struct Tally {
  std::int64_t opened = 0;
  std::int64_t frames = 0;
  std::int64_t flagged = 0;
  /// By ErrorCode.
  std::array<std::int64_t, static_cast<int>(ErrorCode::NotFound) + 1> errors{};
};

/// Opens, iterates, seeks, indexes and samples, and goes on after each surereel::Error. Any other
/// exception gets out, and so does a std::logic_error for a result that breaks a promise.
void exercise(const std::string& bytes, Random& random, Tally& tally);

}  // namespace surereel::soak
