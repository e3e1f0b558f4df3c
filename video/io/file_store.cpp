#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <thread>

#include "io/byte_store.h"

namespace surereel::detail {
namespace {

struct FileStatus {
  std::int64_t size;
  std::int64_t modified_at;
  mode_t mode;
};

FileStatus status_of(const Descriptor& file, const Call& call) {
  struct stat status {};
  if (fstat(*file, &status) != 0) throw_system_error(call.source(), errno);
  return {status.st_size,
          std::int64_t{status.st_mtim.tv_sec} * 1'000'000'000 + status.st_mtim.tv_nsec,
          status.st_mode};
}

/// The bytes that a file had when it was opened. It may grow meanwhile, as a recording does.
class FileStore final : public ByteStore {
 public:
  FileStore(Descriptor file, const FileStatus& status, Call& call)
      : file_(std::move(file)),
        opened_(status),
        checked_at_(status.modified_at),
        samples_(read_samples(call)) {}

  std::size_t read(std::int64_t offset, std::span<std::byte> into, Call& call) override {
    const std::size_t count = read_at(offset, into, call);
    call.counters().bytes_read += static_cast<std::int64_t>(count);
    return count;
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return opened_.size; }
  [[nodiscard]] std::int64_t modified_at() const override { return opened_.modified_at; }

  void check_unchanged(Call& call) const override {
    FileStatus now = status_of(file_, call);
    if (now.size >= opened_.size && now.modified_at == checked_at_) return;
    // An append sets the file's time a moment before it sets its size.
    for (int waits = 0; now.size == opened_.size && waits < 3; ++waits) {
      std::this_thread::sleep_for(Call::kWaitSlice);
      now = status_of(file_, call);
    }
    if (now.size <= opened_.size || read_samples(call) != samples_) throw_changed(call.source());
    checked_at_ = now.modified_at;
  }

 private:
  std::size_t read_at(std::int64_t offset, std::span<std::byte> into, Call& call) const {
    if (offset >= opened_.size || into.empty()) return 0;
    const auto wanted = std::min(into.size(), static_cast<std::size_t>(opened_.size - offset));
    for (;; call.check()) {
      const ssize_t count = pread(*file_, into.data(), wanted, offset);
      if (count == 0) throw_changed(call.source());
      if (count > 0) return static_cast<std::size_t>(count);
      if (errno != EINTR) throw_system_error(call.source(), errno);
    }
  }

  /// They tell a file that has grown from another that was written over it. None is from the
  /// start, where a recorder fills in lengths as it finishes.
  std::vector<std::byte> read_samples(Call& call) const {
    constexpr std::int64_t kSamples = 3;
    const std::int64_t length = std::min<std::int64_t>(opened_.size / (2 * kSamples), 512);
    std::vector<std::byte> samples(kSamples * length);
    for (std::int64_t i = 0; i < kSamples; ++i) {
      read_at(opened_.size - opened_.size / kSamples * i - length,
              std::span(samples).subspan(i * length, length), call);
    }
    return samples;
  }

  Descriptor file_;
  FileStatus opened_;
  mutable std::atomic<std::int64_t> checked_at_;
  std::vector<std::byte> samples_;
};

}  // namespace

StorePtr open_file_store(const std::filesystem::path& path, Call& call) {
  // Without O_NONBLOCK, opening a named pipe waits for its writer past any deadline.
  Descriptor file = own_descriptor(
      ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY), call.source());
  const FileStatus status = status_of(file, call);
  if (S_ISDIR(status.mode)) throw_system_error(call.source(), EISDIR);
  if (!S_ISREG(status.mode)) return open_pipe_store(std::move(file));
  return std::make_shared<FileStore>(std::move(file), status, call);
}

}  // namespace surereel::detail
