#pragma once

#include <cstdint>

#include "core/call.h"
#include "core/per_process.h"
#include "surereel/source.h"

namespace surereel {

struct Source::Reader {
  ReadFunctions functions;
  /// Held across a seek and the reads that follow it.
  detail::PatientMutex mutex{};
  detail::ForkGeneration generation{};
};

}  // namespace surereel
