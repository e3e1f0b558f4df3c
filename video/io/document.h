#pragma once

#include <string>

#include "io/byte_store.h"

// Reading what is small, such as a playlist, or the first bytes of anything.
namespace surereel::detail {

/// The first bytes. If the store cannot seek, it is replaced by one that gives them again.
[[nodiscard]] std::string peek(StorePtr& store, std::size_t count, Call& call);

/// All the bytes. Over 64 MiB is a LimitError.
[[nodiscard]] std::string read_all(ByteStore& store, Call& call);

[[nodiscard]] StorePtr open_text_store(std::string text);

}  // namespace surereel::detail
