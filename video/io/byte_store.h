#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/call.h"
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
  /// `offset` must be where the last read ended. `needed_until` is how far the user expects to go
  /// on reading, or 0 if it cannot tell.
  virtual std::size_t read(std::int64_t offset, std::span<std::byte> into,
                           std::int64_t needed_until, Call& call) = 0;
  /// Empty if, and only if, it cannot seek.
  [[nodiscard]] virtual std::optional<std::int64_t> size() const = 0;
  /// In nanoseconds, or 0 for what is not a file.
  [[nodiscard]] virtual std::int64_t modified_at() const { return 0; }
  /// Throws ReadError if the bytes are known to have changed since it was opened. Appending to a
  /// file is no change: its store keeps the size that it had.
  virtual void check_unchanged(Call& /*call*/) const {}

  /// Reads until `into` is full or the bytes end.
  std::size_t read_fully(std::int64_t offset, std::span<std::byte> into, std::int64_t needed_until,
                         Call& call) {
    std::size_t filled = 0;
    while (filled < into.size()) {
      const std::size_t count = read(offset + static_cast<std::int64_t>(filled),
                                     into.subspan(filled), needed_until, call);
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
[[nodiscard]] StorePtr open_reader_store(std::shared_ptr<Source::Reader> reader, Call& call);

/// A seekable store as it was before it grew.
[[nodiscard]] StorePtr first_bytes_of(StorePtr whole, std::int64_t size);

inline constexpr std::int64_t kFirstReadAhead = std::int64_t{64} << 10;
/// Turns the many small reads of a slow, seekable store into few large ones. `head` is as much of
/// its start as has been read already.
[[nodiscard]] StorePtr with_read_ahead(StorePtr slow, std::vector<std::byte> head = {});

[[noreturn]] void throw_changed(const std::string& source);

}  // namespace surereel::detail
