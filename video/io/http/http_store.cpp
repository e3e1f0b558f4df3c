#include "io/http/http_store.h"

#include <algorithm>
#include <cerrno>

#include "base/checksum.h"
#include "base/finally.h"
#include "io/http/network.h"
#include "io/read_ahead.h"
#include "surereel/error.h"

namespace surereel::detail::http {
namespace {

/// The readers' side of a transfer, which it starts at once and calls off when it is destroyed.
class Arrival final : public Block {
 public:
  Arrival(std::shared_ptr<Object> object, ByteExtent extent)
      : transfer_(std::make_shared<Transfer>(std::move(object), extent)), inbox_(transfer_->inbox) {
    const std::scoped_lock lock(inbox_.mutex);
    ask();
  }
  ~Arrival() override {
    if (transfer_->inherited()) return;
    try {
      const std::scoped_lock lock(inbox_.mutex);
      call_off();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it then runs to its end
    }
  }

  std::size_t read(std::int64_t offset, std::span<std::byte> into, Call& call) override {
    const std::unique_lock lock = wait_for(offset, call);
    return copy(offset, into);
  }

  /// For a download: reads on from the last read, and forgets what is behind.
  std::size_t read_on(std::int64_t offset, std::span<std::byte> into, Call& call) {
    if (transfer_->inherited()) {
      throw UnsupportedError(call.source(), "a download cannot go on after a fork");
    }
    const std::unique_lock lock = wait_for(offset, call);
    const std::size_t count = copy(offset, into);
    const auto behind = static_cast<std::size_t>(offset - inbox_.offset) + count;
    if (2 * behind < inbox_.bytes.size()) return count;
    inbox_.bytes.erase(0, behind);
    inbox_.offset += static_cast<std::int64_t>(behind);
    if (inbox_.full.exchange(false)) network_.notify(transfer_);
    return count;
  }

  void make_download() { download_ = true; }

 private:
  [[nodiscard]] bool has(std::int64_t offset) const {
    return offset - inbox_.offset < std::ssize(inbox_.bytes) || inbox_.state == Inbox::State::Done;
  }
  [[nodiscard]] std::size_t copy(std::int64_t offset, std::span<std::byte> into) const {
    return inbox_.bytes.copy(reinterpret_cast<char*>(into.data()), into.size(),
                             offset - inbox_.offset);
  }

  void ask() {
    inbox_.failure.reset();
    inbox_.wanted = true;
    if (network_.notify(transfer_)) {
      inbox_.state = Inbox::State::Asked;
    } else {
      inbox_.failure = {"no thread can be started to fetch it; try again", EAGAIN};
    }
  }
  void call_off() {
    inbox_.wanted = false;
    network_.refund(*transfer_);
    if (inbox_.state == Inbox::State::Asked) network_.notify(transfer_);
  }

  std::unique_lock<std::mutex> wait_for(std::int64_t offset, Call& call) {
    std::unique_lock lock(inbox_.mutex);
    if (!inbox_.awaited.exchange(true)) {
      network_.refund(*transfer_);
      if (inbox_.state == Inbox::State::Asked) network_.notify(transfer_);
    }
    if (has(offset)) return lock;
    // A failure that nobody was waiting for may be long past. A download cannot start again.
    if (!download_) inbox_.failure.reset();
    ++inbox_.waiters;
    const Finally leave([&] {
      if (!lock) lock.lock();
      // The connection may be stuck, so the call that tries again gets another.
      if (--inbox_.waiters == 0 && !has(offset) && !download_) call_off();
    });
    while (!has(offset)) {
      if (inbox_.state == Inbox::State::Idle && !inbox_.failure) ask();
      if (const auto& failure = inbox_.failure) {
        throw ReadError(call.source(), failure->cause, failure->error_number);
      }
      inbox_.changed.wait_for(lock, Call::kWaitSlice);
      if (has(offset)) break;
      lock.unlock();
      call.check();
      lock.lock();
    }
    return lock;
  }

  Network& network_ = Network::of_this_process();
  std::shared_ptr<Transfer> transfer_;
  Inbox& inbox_;
  bool download_ = false;
};

class DownloadStore final : public ByteStore {
 public:
  explicit DownloadStore(std::unique_ptr<Arrival> body) : body_(std::move(body)) {
    body_->make_download();
  }

  std::size_t read(std::int64_t offset, std::span<std::byte> into, Call& call) override {
    const std::size_t count = body_->read_on(offset, into, call);
    call.counters().bytes_read += static_cast<std::int64_t>(count);
    return count;
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return std::nullopt; }

 private:
  std::unique_ptr<Arrival> body_;
};

class RangeSource final : public SlowSource {
 public:
  RangeSource(std::shared_ptr<Object> object, std::int64_t size)
      : object_(std::move(object)), size_(size) {}

  std::unique_ptr<Block> ask(ByteExtent extent, Call& call) override {
    call.counters().bytes_read += extent.size();
    return std::make_unique<Arrival>(object_, extent);
  }
  [[nodiscard]] std::int64_t size() const override { return size_; }
  [[nodiscard]] std::int64_t modified_at() const override {
    const Version& version = *object_->version;
    const std::string& mark = version.etag.empty() ? version.last_modified : version.etag;
    return mark.empty() ? 0 : static_cast<std::int64_t>(checksum_of(mark) >> 1U);
  }

 private:
  std::shared_ptr<Object> object_;
  std::int64_t size_;
};

}  // namespace

Opened open_store(Settings settings, ByteExtent window, Call& call) {
  const auto object = std::make_shared<Object>(Object{std::move(settings)});
  ByteExtent head{window.begin, window.begin + std::min(window.size(), kFirstReadAhead)};
  auto first = std::make_unique<Arrival>(object, head);
  std::byte unused{};
  first->read(head.begin, {&unused, 1}, call);
  if (object->settings.forward_only) {
    return {std::make_shared<DownloadStore>(std::move(first)), object->first_target};
  }
  const std::int64_t size = std::min(*object->version->size, window.end);
  head.end = std::clamp(size, head.begin, head.end);
  call.counters().bytes_read += head.size();
  return {with_read_ahead(std::make_unique<RangeSource>(object, size), std::move(first), head),
          object->first_target};
}

std::string ask_bucket(const std::string& bucket, const std::string& query,
                       const StorageOptions& storage, Call& call) {
  constexpr std::size_t kLongestAnswer = std::size_t{4} << 20;
  Settings settings = settings_for("s3://" + bucket + "/any", storage);
  settings.s3->object.clear();
  settings.s3->query = '?' + query;
  settings.url = settings.s3->url();
  settings.forward_only = true;
  std::string answer(kLongestAnswer, '\0');
  answer.resize(open_store(std::move(settings), {0, INT64_MAX}, call)
                    .bytes->read_fully(0, std::as_writable_bytes(std::span(answer)), call));
  return answer;
}

}  // namespace surereel::detail::http
