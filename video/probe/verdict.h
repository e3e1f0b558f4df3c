#pragma once

#include "probe/facts.h"
#include "probe/gate.h"

namespace surereel::detail {

/// What the rules make of a build. A refusal is in `warning`.
[[nodiscard]] Clearance judge(const BuildFacts& facts);

/// Whether SUREREEL_ALLOW_UNSAFE=1 is set now.
[[nodiscard]] bool unsafe_allowed();

}  // namespace surereel::detail
