#pragma once

#include "bitstream/box_walk.h"
#include "io/byte_store.h"

namespace surereel::av {

using detail::BoxWalk;

/// The boxes of a store that can seek, from an offset to its end. Both references must outlive it.
[[nodiscard]] inline BoxWalk boxes_of(detail::ByteStore& store, detail::Call& call,
                                      std::int64_t offset = 0) {
  const auto read = [&](std::int64_t at, std::span<std::uint8_t> into) {
    call.check();
    return store.read_fully(at, std::as_writable_bytes(into), call);
  };
  return {read, {offset, store.size().value_or(offset)}};
}

}  // namespace surereel::av
