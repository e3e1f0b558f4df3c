#pragma once

#include <cstdint>

#include "base/call.h"
#include "base/per_process.h"
#include "surereel/source.h"

namespace surereel {

struct Source::Reader {
  ReadFunctions functions;
  /// Held across a seek and the reads that follow it.
  detail::PatientMutex mutex{};
  detail::ForkGeneration generation{};
};

}  // namespace surereel
