#pragma once

#include "plan/selection.h"
#include "stream/stream_index.h"

namespace surereel::detail {

/// Counts the pictures that a pruned run decodes, by reading the packets that it is asked about.
/// It is empty for a stream that is not pruned, and must not outlive its arguments.
[[nodiscard]] DecodeCost pruned_cost(const StreamIndex& index, Call& call);

/// A GOP that was decoded to be counted has packets that are not simply frames.
[[nodiscard]] inline bool is_pruned(const StreamIndex& index) {
  return index.video().syntax == Syntax::Av1 && index.table().digests.empty();
}

}  // namespace surereel::detail
