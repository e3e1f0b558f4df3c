#pragma once

#include "loader/pending_batch.h"

namespace surereel::detail::loader {

/// The frames of a part in which no clip could be read, whose geometry does not fix their shape. It
/// is that of the first row that opens, of the first 50 and 50 more spread over the rest. If none
/// does, they have no pixels.
[[nodiscard]] FrameSpecs blank_specs(const Settings& settings, const std::string& name,
                                     const PendingPart& part, const Stop& stop);

}  // namespace surereel::detail::loader
