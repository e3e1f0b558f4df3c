#pragma once

#include "core/call.h"
#include "decode/decoder.h"
#include "surereel/options.h"

namespace surereel::detail {

/// What every reader does before it touches its source: checks the options, and has the probe
/// judge the build.
[[nodiscard]] DecoderSettings prepare_to_read(const Options& options, Call& call);

void warn_truncated(Call& call);

}  // namespace surereel::detail
