#pragma once

#include <cstdint>

#include "io/http/request.h"

namespace surereel::detail::http {

/// What a 200 or a 206 is worth.
enum class Worth : std::uint8_t {
  /// Its body is the object's bytes, from the offset that was asked for.
  Good,
  /// The object must be asked for whole, which it now will be.
  AskAgain,
  Changed,
  WrongRange,
};

/// Checks an answer against the object's version, which the first good one sets.
[[nodiscard]] Worth appraise(const Request& answer, std::int64_t offset, std::int64_t end,
                             Object& object);

}  // namespace surereel::detail::http
