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

/// A Matroska file that was recorded live promises no length. `tail` is all of one from the body of
/// a block, whose packet has `packet_size` bytes. It says whether that ends inside a later block.
[[nodiscard]] bool ends_inside_a_block(std::span<const std::uint8_t> tail, std::size_t packet_size);

}  // namespace surereel::detail
