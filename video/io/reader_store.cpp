#include <cerrno>

#include "io/byte_store.h"
#include "io/source_reader.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

class ReaderStore final : public ByteStore {
 public:
  ReaderStore(std::shared_ptr<Source::Reader> reader, Call& call) : reader_(std::move(reader)) {
    check_unchanged(call);
    const auto lock = reader_->mutex.lock(call);
    if (reader_->functions.seek) size_ = reader_->functions.size();
  }

  std::size_t read(std::int64_t offset, std::span<std::byte> into, std::int64_t /*needed_until*/,
                   Call& call) override {
    check_unchanged(call);
    const auto lock = reader_->mutex.lock(call);
    call.check();
    if (size_) reader_->functions.seek(offset);
    const std::size_t count = reader_->functions.read(into);
    if (count > into.size()) {
      throw ReadError(call.source(), "its read gave more bytes than were asked for", EIO);
    }
    call.counters().bytes_read += static_cast<std::int64_t>(count);
    return count;
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return size_; }
  void check_unchanged(Call& call) const override {
    if (!reader_->generation.inherited()) return;
    throw UnsupportedError(call.source(),
                           "a file object cannot be used after a fork, since parent and child "
                           "would share its position; open it in the child, or pass a path");
  }

 private:
  std::shared_ptr<Source::Reader> reader_;
  std::optional<std::int64_t> size_;
};

}  // namespace

StorePtr open_reader_store(std::shared_ptr<Source::Reader> reader, Call& call) {
  auto store = std::make_shared<ReaderStore>(std::move(reader), call);
  return store->size() ? with_read_ahead(std::move(store)) : store;
}

}  // namespace surereel::detail
