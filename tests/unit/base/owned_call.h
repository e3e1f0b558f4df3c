#pragma once

#include <string>
#include <utility>

#include "base/call.h"

namespace surereel::detail {

/// A Call that owns its arguments.
struct OwnedCall {
  explicit OwnedCall(Stop how = {}, Options shared = {})
      : options(std::move(shared)), stop(std::move(how)) {}

  const std::string source = "source";
  const Options options;
  const Stop stop;
  Counters counters;
  Call call{source, options, stop, counters};
};

}  // namespace surereel::detail
