#pragma once

#include <memory>

#include "io/byte_store.h"

namespace surereel::detail {

/// One large read of a slow source, which fills from its start. Threads may share it.
class Block {
 public:
  Block() = default;
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  virtual ~Block() = default;

  /// Waits for the byte at this offset in the source, and gives it and any that have followed.
  /// After a failure it may be read again.
  virtual std::size_t read(std::int64_t offset, std::span<std::byte> into, Call& call) = 0;
};

/// A seekable source for which each read is dear, however small.
class SlowSource {
 public:
  SlowSource() = default;
  SlowSource(const SlowSource&) = delete;
  SlowSource& operator=(const SlowSource&) = delete;
  virtual ~SlowSource() = default;

  /// It does not wait. Whether the bytes start to come before they are read is up to the source.
  [[nodiscard]] virtual std::unique_ptr<Block> ask(ByteExtent extent, Call& call) = 0;
  /// These three are as a ByteStore's.
  [[nodiscard]] virtual std::int64_t size() const = 0;
  [[nodiscard]] virtual std::int64_t modified_at() const { return 0; }
  virtual void check_unchanged(Call& /*call*/) const {}
};

inline constexpr std::int64_t kFirstReadAhead = std::int64_t{64} << 10;
inline constexpr std::int64_t kLargestBlock = std::int64_t{4} << 20;

/// Turns many small reads into few large ones. `first` is a block that has been asked for already.
[[nodiscard]] StorePtr with_read_ahead(std::unique_ptr<SlowSource> slow,
                                       std::unique_ptr<Block> first = {}, ByteExtent extent = {});

}  // namespace surereel::detail
