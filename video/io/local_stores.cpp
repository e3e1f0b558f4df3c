#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "io/byte_store.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

struct stat status_of(const Descriptor& file, const Call& call) {
  struct stat status {};
  if (fstat(*file, &status) != 0) throw_system_error(call.source(), errno);
  return status;
}

std::int64_t modification_time(const struct stat& status) {
  return std::int64_t{status.st_mtim.tv_sec} * 1'000'000'000 + status.st_mtim.tv_nsec;
}

std::size_t counted(std::size_t bytes, const Call& call) {
  call.counters().bytes_read += static_cast<std::int64_t>(bytes);
  return bytes;
}

class FileStore final : public ByteStore {
 public:
  FileStore(Descriptor file, const struct stat& status)
      : file_(std::move(file)), size_(status.st_size), modified_at_(modification_time(status)) {}

  std::size_t read(std::int64_t offset, std::span<std::byte> into, std::int64_t /*needed_until*/,
                   Call& call) override {
    for (;; call.check()) {
      const ssize_t count = pread(*file_, into.data(), into.size(), offset);
      if (count == 0 && offset < size_ && !into.empty()) throw_changed(call.source());
      if (count >= 0) return counted(static_cast<std::size_t>(count), call);
      if (errno == EINVAL && offset > size_) return 0;  // an absurd offset from a damaged header
      if (errno != EINTR) throw_system_error(call.source(), errno);
    }
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return size_; }
  [[nodiscard]] std::int64_t modified_at() const override { return modified_at_; }
  void check_unchanged(Call& call) const override {
    const struct stat now = status_of(file_, call);
    if (now.st_size != size_ || modification_time(now) != modified_at_)
      throw_changed(call.source());
  }

 private:
  Descriptor file_;
  std::int64_t size_;
  std::int64_t modified_at_;
};

class PipeStore final : public ByteStore {
 public:
  explicit PipeStore(Descriptor pipe) : pipe_(std::move(pipe)) {}

  std::size_t read(std::int64_t /*offset*/, std::span<std::byte> into,
                   std::int64_t /*needed_until*/, Call& call) override {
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

  std::size_t read(std::int64_t offset, std::span<std::byte> into, std::int64_t /*needed_until*/,
                   Call& call) override {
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

}  // namespace

void throw_changed(const std::string& source) {
  throw ReadError(source, "it has changed since it was opened; open it again", ESTALE);
}

StorePtr open_file_store(const std::filesystem::path& path, Call& call) {
  // Without O_NONBLOCK, opening a named pipe waits for its writer past any deadline.
  Descriptor file = own_descriptor(
      ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY), call.source());
  const struct stat status = status_of(file, call);
  if (S_ISDIR(status.st_mode)) throw_system_error(call.source(), EISDIR);
  if (!S_ISREG(status.st_mode)) return open_pipe_store(std::move(file));
  return std::make_shared<FileStore>(std::move(file), status);
}

StorePtr open_pipe_store(Descriptor descriptor) {
  return std::make_shared<PipeStore>(std::move(descriptor));
}

StorePtr open_memory_store(Source::Bytes bytes) {
  return std::make_shared<MemoryStore>(std::move(bytes));
}

}  // namespace surereel::detail
