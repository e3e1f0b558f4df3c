#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace surereel::detail {

/// Enough of a file's start for `stated_length`.
inline constexpr std::size_t kHeadBytes = 256;

/// The least length that a Matroska or AVI file's first bytes promise. Their demuxers report a
/// file that was cut short as an ordinary end.
[[nodiscard]] std::optional<std::int64_t> stated_length(std::span<const std::uint8_t> head);

}  // namespace surereel::detail
