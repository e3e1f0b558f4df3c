#pragma once

#include "av/compat.h"

namespace surereel::detail {

/// How one set of channels becomes another; empty where each stays itself.
///
/// libswresample's own matrix makes floats louder, leaves out speakers that it has no rule for,
/// such as those overhead, and takes the fourth of six microphones for a subwoofer, which it drops.
/// This one starts from its gains. Then every channel but a named subwoofer is heard, and the gains
/// of no output add up to more than 1.
[[nodiscard]] av::MixMatrix mix_matrix(const av::AudioFormat& from, const av::AudioFormat& to);

}  // namespace surereel::detail
