#pragma once

#include <vector>

#include "av/demuxer.h"
#include "surereel/info.h"

namespace surereel::detail {

/// The time, on the file's clock, at which `options.clock` reads 0. It is for a reader that has no
/// index, which knows its own. `probed` is on any stream of the file, and is not moved.
[[nodiscard]] double clock_origin(const av::Demuxer& probed, const Options& options, Call& call);

void count_from(double origin, std::vector<StreamInfo>& streams);

}  // namespace surereel::detail
