#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/byte_extent.h"
#include "base/call.h"
#include "io/byte_hold.h"
#include "os/descriptor.h"
#include "surereel/source.h"

namespace surereel::detail {

/// A source's bytes. It keeps no offset for its users, so threads and forked children can share it.
class ByteStore {
 public:
  ByteStore() = default;
  ByteStore(const ByteStore&) = delete;
  ByteStore& operator=(const ByteStore&) = delete;
  virtual ~ByteStore() = default;

  /// Reads some bytes, and none only at the end. A failure throws. If the store cannot seek,
  /// `offset` must be where the last read ended.
  virtual std::size_t read(std::int64_t offset, std::span<std::byte> into, Call& call) = 0;
  /// Says that these bytes will be read. It does not wait, and only a slow store does anything.
  [[nodiscard]] virtual ByteHold hold(ByteExtent /*extent*/, Call& /*call*/) { return {}; }
  [[nodiscard]] virtual bool is_slow() const { return false; }
  /// Empty if, and only if, it cannot seek.
  [[nodiscard]] virtual std::optional<std::int64_t> size() const = 0;
  /// A file's time in nanoseconds, or a hash of a remote object's tag, or 0.
  [[nodiscard]] virtual std::int64_t modified_at() const { return 0; }
  /// Throws ReadError if the bytes are known to have changed since it was opened. Appending to a
  /// file is no change: its store keeps the size that it had.
  virtual void check_unchanged(Call& /*call*/) const {}

  /// Reads until `into` is full or the bytes end.
  std::size_t read_fully(std::int64_t offset, std::span<std::byte> into, Call& call) {
    std::size_t filled = 0;
    while (filled < into.size()) {
      const std::size_t count =
          read(offset + static_cast<std::int64_t>(filled), into.subspan(filled), call);
      if (count == 0) break;
      filled += count;
    }
    return filled;
  }
};

using StorePtr = std::shared_ptr<ByteStore>;

/// A named pipe or a device gives a store that cannot seek.
[[nodiscard]] StorePtr open_file_store(const std::filesystem::path& path, Call& call);
[[nodiscard]] StorePtr open_pipe_store(Descriptor descriptor);
[[nodiscard]] StorePtr open_memory_store(Source::Bytes bytes);
[[nodiscard]] StorePtr open_reader_store(const std::shared_ptr<Source::Reader>& reader, Call& call);

/// Some of a seekable store's bytes, which it must have.
[[nodiscard]] StorePtr part_of(StorePtr whole, ByteExtent extent);

inline constexpr ByteExtent kWholeFile{0, INT64_MAX};
/// Likewise for an extent that someone has asked for, which it checks. One that ends at INT64_MAX
/// runs to the end.
[[nodiscard]] StorePtr cut_to(StorePtr whole, ByteExtent extent, const Call& call);

/// A hold for each extent. Neighbours in the list that lie close together are fetched as one.
[[nodiscard]] std::vector<ByteHold> hold_together(ByteStore& store,
                                                  std::span<const ByteExtent> extents, Call& call);

[[noreturn]] void throw_changed(const std::string& source);

}  // namespace surereel::detail
