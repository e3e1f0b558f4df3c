#pragma once

#include <cstdio>
#include <cstdlib>
#include <source_location>

namespace surereel::fuzz {

/// A broken promise is a crash, so that libFuzzer keeps the input.
inline void require(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: does not hold\n", where.file_name(), where.line());
  std::abort();
}

}  // namespace surereel::fuzz
