#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "io/byte_store.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

std::size_t counted(std::size_t bytes, const Call& call) {
  call.counters().bytes_read += static_cast<std::int64_t>(bytes);
  return bytes;
}

class PipeStore final : public ByteStore {
 public:
  explicit PipeStore(Descriptor pipe) : pipe_(std::move(pipe)) {}

  std::size_t read(std::int64_t /*offset*/, std::span<std::byte> into, Call& call) override {
    for (;; call.check()) {
      pollfd readable{*pipe_, POLLIN, 0};
      if (poll(&readable, 1, static_cast<int>(Call::kWaitSlice.count())) <= 0) continue;
      const ssize_t count = ::read(*pipe_, into.data(), into.size());
      if (count >= 0) return counted(static_cast<std::size_t>(count), call);
      if (errno != EINTR && errno != EAGAIN) throw_system_error(call.source(), errno);
    }
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return std::nullopt; }

 private:
  Descriptor pipe_;
};

class MemoryStore final : public ByteStore {
 public:
  explicit MemoryStore(Source::Bytes bytes) : bytes_(std::move(bytes)) {}

  std::size_t read(std::int64_t offset, std::span<std::byte> into, Call& call) override {
    const auto rest =
        bytes_.data.subspan(std::min(static_cast<std::size_t>(offset), bytes_.data.size()));
    const std::size_t count = std::min(rest.size(), into.size());
    std::copy_n(rest.begin(), count, into.begin());
    return counted(count, call);
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override {
    return std::ssize(bytes_.data);
  }

 private:
  Source::Bytes bytes_;
};

class PartStore final : public ByteStore {
 public:
  PartStore(StorePtr whole, ByteExtent extent) : whole_(std::move(whole)), extent_(extent) {}

  std::size_t read(std::int64_t offset, std::span<std::byte> into, Call& call) override {
    if (offset >= extent_.size()) return 0;
    return whole_->read(extent_.begin + offset,
                        into.first(std::min(std::ssize(into), extent_.size() - offset)), call);
  }
  ByteHold hold(ByteExtent extent, Call& call) override {
    const auto in_whole = [&](std::int64_t offset) {
      return extent_.begin + std::clamp<std::int64_t>(offset, 0, extent_.size());
    };
    ByteHold held = whole_->hold({in_whole(extent.begin), in_whole(extent.end)}, call);
    held.count_from(extent_.begin);
    return held;
  }
  [[nodiscard]] bool is_slow() const override { return whole_->is_slow(); }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return extent_.size(); }
  [[nodiscard]] std::int64_t modified_at() const override { return whole_->modified_at(); }
  void check_unchanged(Call& call) const override { whole_->check_unchanged(call); }

 private:
  StorePtr whole_;
  ByteExtent extent_;
};

}  // namespace

StorePtr part_of(StorePtr whole, ByteExtent extent) {
  return std::make_shared<PartStore>(std::move(whole), extent);
}

StorePtr cut_to(StorePtr whole, ByteExtent extent, const Call& call) {
  if (extent.begin == 0 && extent.end == INT64_MAX) return whole;
  if (!whole || !whole->size()) {
    throw UnsupportedError(call.source(), "it cannot seek, so no range of it can be read");
  }
  if (extent.end == INT64_MAX) extent.end = std::max(*whole->size(), extent.begin);
  if (extent.end > *whole->size()) {
    throw ReadError(call.source(), "the range runs past the end of the file", EINVAL);
  }
  return part_of(std::move(whole), extent);
}

void throw_changed(const std::string& source) {
  throw ReadError(source, "it has changed since it was opened; open it again", ESTALE);
}

StorePtr open_pipe_store(Descriptor descriptor) {
  return std::make_shared<PipeStore>(std::move(descriptor));
}

StorePtr open_memory_store(Source::Bytes bytes) {
  return std::make_shared<MemoryStore>(std::move(bytes));
}

}  // namespace surereel::detail
