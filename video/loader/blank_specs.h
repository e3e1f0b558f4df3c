#pragma once

#include "loader/settings.h"

namespace surereel::detail::loader {

/// The frames of a batch in which no clip could be read. Where the options do not fix their shape,
/// it is that of the first source that opens, or has no pixels if none does.
[[nodiscard]] FrameSpecs blank_specs(const Settings& settings, const Stop& stop);

}  // namespace surereel::detail::loader
