#pragma once

#include "base/call.h"
#include "decode/software/software_decoder.h"
#include "index/frame_table.h"
#include "surereel/options.h"

namespace surereel::detail {

/// What every reader does before it touches its source: checks the options, and has the probe
/// judge the build.
DecoderSettings prepare_to_read(const Options& options, Call& call);

void warn_truncated(Call& call);
/// Of whatever a stream was found to lack while it was indexed.
void warn_of_losses(const FrameTable& table, Call& call);

}  // namespace surereel::detail
