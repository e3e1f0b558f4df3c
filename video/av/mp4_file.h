#pragma once

#include "bitstream/box_walk.h"
#include "io/byte_store.h"

namespace surereel::av {

using detail::BoxWalk;

/// For the walkers of `bitstream`. Both references must outlive it.
[[nodiscard]] inline detail::ReadBytes reader_of(detail::ByteStore& store, detail::Call& call) {
  return [&](std::int64_t at, std::span<std::uint8_t> into) {
    call.check();
    return store.read_fully(at, std::as_writable_bytes(into), call);
  };
}

/// The boxes of a store that can seek, from an offset to its end.
[[nodiscard]] inline BoxWalk boxes_of(detail::ByteStore& store, detail::Call& call,
                                      std::int64_t offset = 0) {
  return {reader_of(store, call), {offset, store.size().value_or(offset)}};
}

}  // namespace surereel::av
