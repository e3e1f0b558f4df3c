#pragma once

#include "loader/pending_batch.h"

namespace surereel::detail::loader {

/// The frames of a part in which no clip could be read, whose framing does not fix their shape. It
/// is that of the first row that opens, or has no pixels if none of the first thousand does.
[[nodiscard]] FrameSpecs blank_specs(const Settings& settings, const std::string& name,
                                     const PendingPart& part, const Stop& stop);

}  // namespace surereel::detail::loader
