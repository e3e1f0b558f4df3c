#pragma once

#include <cstdint>

#include "av/input.h"
#include "base/byte_extent.h"

namespace surereel::detail {

/// Of every byte in these extents of a store.
[[nodiscard]] std::uint64_t checksum_of_bytes(ByteStore& store,
                                              std::initializer_list<ByteExtent> extents,
                                              Call& call);

/// Of the packets of a source's pictures and sound, if those may lie in other files, as a
/// playlist's do; or else 0. It reads every file that a copy would.
[[nodiscard]] std::uint64_t checksum_of_linked_files(const av::Input& input, const Options& options,
                                                     Call& call);

}  // namespace surereel::detail
