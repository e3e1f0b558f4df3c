#include <algorithm>
#include <atomic>
#include <cerrno>
#include <vector>

#include "io/read_ahead.h"
#include "io/source_reader.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

using ReaderPtr = std::shared_ptr<Source::Reader>;

void refuse_if_inherited(const Source::Reader& reader, const Call& call) {
  if (!reader.generation.inherited()) return;
  throw UnsupportedError(call.source(),
                         "a file object cannot be used after a fork, since parent and child "
                         "would share its position; open it in the child, or pass a path");
}

std::unique_lock<std::mutex> take_turn(Source::Reader& reader, Call& call) {
  refuse_if_inherited(reader, call);
  return reader.mutex.lock(call);
}

std::size_t read_some(const Source::Reader& reader, std::span<std::byte> into, Call& call) {
  const std::size_t count = reader.functions.read(into);
  if (count > into.size()) {
    throw ReadError(call.source(), "its read gave more bytes than were asked for", EIO);
  }
  call.counters().bytes_read += static_cast<std::int64_t>(count);
  return count;
}

class ForwardReaderStore final : public ByteStore {
 public:
  explicit ForwardReaderStore(ReaderPtr reader) : reader_(std::move(reader)) {}

  std::size_t read(std::int64_t /*offset*/, std::span<std::byte> into, Call& call) override {
    const auto turn = take_turn(*reader_, call);
    call.check();
    return read_some(*reader_, into, call);
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return std::nullopt; }
  void check_unchanged(Call& call) const override { refuse_if_inherited(*reader_, call); }

 private:
  ReaderPtr reader_;
};

/// It is filled by whoever first reads it.
class ReaderBlock final : public Block {
 public:
  ReaderBlock(ReaderPtr reader, ByteExtent extent) : reader_(std::move(reader)), extent_(extent) {}

  std::size_t read(std::int64_t offset, std::span<std::byte> into, Call& call) override {
    const std::int64_t place = offset - extent_.begin;
    if (place >= filled_) fill_past(place, call);
    const std::int64_t count = std::min(filled_ - place, std::ssize(into));
    std::copy_n(bytes_.begin() + place, count, into.begin());
    return count;
  }

 private:
  void fill_past(std::int64_t place, Call& call) {
    const auto turn = take_turn(*reader_, call);
    if (bytes_.empty()) bytes_.resize(extent_.size());
    const auto start = std::chrono::steady_clock::now();
    while (filled_ <= place || (filled_ < extent_.size() && call.can_read_ahead(start))) {
      call.check();
      reader_->functions.seek(extent_.begin + filled_);
      const std::size_t count = read_some(*reader_, std::span(bytes_).subspan(filled_), call);
      if (count == 0) {
        throw ReadError(call.source(), "it ended before its stated length; try again", EIO);
      }
      filled_ += static_cast<std::int64_t>(count);
    }
  }

  ReaderPtr reader_;
  ByteExtent extent_;
  std::vector<std::byte> bytes_;
  std::atomic<std::int64_t> filled_ = 0;
};

class SeekableReader final : public SlowSource {
 public:
  SeekableReader(ReaderPtr reader, std::int64_t size) : reader_(std::move(reader)), size_(size) {}

  std::unique_ptr<Block> ask(ByteExtent extent, Call& /*call*/) override {
    return std::make_unique<ReaderBlock>(reader_, extent);
  }
  [[nodiscard]] std::int64_t size() const override { return size_; }
  void check_unchanged(Call& call) const override { refuse_if_inherited(*reader_, call); }

 private:
  ReaderPtr reader_;
  std::int64_t size_;
};

}  // namespace

StorePtr open_reader_store(const ReaderPtr& reader, Call& call) {
  const auto turn = take_turn(*reader, call);
  if (!reader->functions.seek) return std::make_shared<ForwardReaderStore>(reader);
  return with_read_ahead(std::make_unique<SeekableReader>(reader, reader->functions.size()));
}

}  // namespace surereel::detail
