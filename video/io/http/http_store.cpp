#include "io/http/http_store.h"

#include <algorithm>
#include <cerrno>

#include "base/checksum.h"
#include "base/finally.h"
#include "io/document.h"
#include "io/http/network.h"
#include "surereel/error.h"

namespace surereel::detail::http {

/// The readers' side of a transfer, which it starts at once and calls off when it is destroyed.
class RangeBlock final : public Block {
 public:
  RangeBlock(const std::shared_ptr<Object>& object, ByteExtent extent, Call& call)
      : transfer_(std::make_shared<Transfer>(object, extent)), inbox_(transfer_->inbox) {
    if (object->settings.s3) signer_ = object->settings.s3->credentials;
    if (signer_) inbox_.credentials = credentials_from(signer_, nullptr, call);
    const std::scoped_lock lock(inbox_.mutex);
    ask();
  }
  ~RangeBlock() override {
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

  /// Asks again if there are newer credentials than those that were refused.
  bool renew_credentials(std::unique_lock<std::mutex>& lock, Call& call) {
    const CredentialsPtr refused = inbox_.credentials;
    lock.unlock();
    const CredentialsPtr newer = credentials_from(signer_, refused, call);
    lock.lock();
    if (inbox_.credentials != refused) return true;  // another reader was quicker
    inbox_.credentials = newer;
    if (*newer == *refused) return false;
    if (inbox_.state == Inbox::State::Idle) ask();
    return true;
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
    constexpr int kMostRenewals = 3;
    for (int renewals = 0; !has(offset);) {
      if (inbox_.state == Inbox::State::Idle && !inbox_.failure) ask();
      if (const std::optional<Failure> failure = inbox_.failure) {
        const bool renewable = failure->expired && signer_ && ++renewals <= kMostRenewals;
        if (renewable && renew_credentials(lock, call)) continue;
        throw ReadError(call.source(), failure->cause, failure->error_number);
      }
      inbox_.changed.wait_for(lock, Call::kWaitSlice);
      // Even if bytes have come, or a server that drips them would put off the timeout.
      lock.unlock();
      call.check();
      lock.lock();
    }
    return lock;
  }

  Network& network_ = Network::of_this_process();
  std::shared_ptr<Transfer> transfer_;
  Inbox& inbox_;
  CredentialsFunction signer_;
  bool download_ = false;
};

namespace {

class DownloadStore final : public ByteStore {
 public:
  explicit DownloadStore(std::unique_ptr<RangeBlock> body) : body_(std::move(body)) {
    body_->make_download();
  }

  std::size_t read(std::int64_t offset, std::span<std::byte> into, Call& call) override {
    const std::size_t count = body_->read_on(offset, into, call);
    call.counters().bytes_read += static_cast<std::int64_t>(count);
    return count;
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return std::nullopt; }

 private:
  std::unique_ptr<RangeBlock> body_;
};

class RangeSource final : public SlowSource {
 public:
  RangeSource(std::shared_ptr<Object> object, std::int64_t size)
      : object_(std::move(object)), size_(size) {}

  std::unique_ptr<Block> ask(ByteExtent extent, Call& call) override {
    call.counters().bytes_read += extent.size();
    return std::make_unique<RangeBlock>(object_, extent, call);
  }
  [[nodiscard]] std::int64_t size() const override { return size_; }
  [[nodiscard]] std::int64_t modified_at() const override {
    const Version& version = object_->versions->first();
    const std::string& mark = version.etag.empty() ? version.last_modified : version.etag;
    return mark.empty() ? 0 : static_cast<std::int64_t>(checksum_of(mark) >> 1U);
  }

 private:
  std::shared_ptr<Object> object_;
  std::int64_t size_;
};

}  // namespace

Opening::Opening(Settings settings, ByteExtent window, std::int64_t first_bytes, Call& call)
    : object_(std::make_shared<Object>(Object{std::move(settings)})),
      window_(window),
      head_{window.begin, window.begin + std::min(window.size(), first_bytes)} {
  if (window.size() < INT64_MAX) object_->settings.forward_only = false;
  first_ = std::make_unique<RangeBlock>(object_, head_, call);
}

Opening::Opening(Opening&&) noexcept = default;
Opening& Opening::operator=(Opening&&) noexcept = default;
Opening::~Opening() = default;

Opened Opening::finish(Call& call) && {
  std::byte unused{};
  first_->read(head_.begin, {&unused, 1}, call);
  Opened opened{nullptr, object_->settings, object_->first_target};
  if (object_->settings.forward_only) {
    opened.bytes = std::make_shared<DownloadStore>(std::move(first_));
    return opened;
  }
  const std::int64_t size = std::min(*object_->size(), window_.end);
  head_.end = std::clamp(size, head_.begin, head_.end);
  call.counters().bytes_read += head_.size();
  opened.bytes =
      with_read_ahead(std::make_unique<RangeSource>(object_, size), std::move(first_), head_);
  return opened;
}

Opened open_store(Settings settings, ByteExtent window, Call& call) {
  return Opening(std::move(settings), window, kFirstReadAhead, call).finish(call);
}

std::string read_document(Opened& opened, Call& call) {
  for (int failures = 0;; ++failures) {
    try {
      return read_all(*opened.bytes, call);
    } catch (const ReadError&) {
      if (failures == opened.settings.retries) throw;
    }
    opened.settings.forward_only = true;
    opened = open_store(opened.settings, kWholeFile, call);
  }
}

std::string ask_bucket(const std::string& bucket, const std::string& query,
                       const StorageOptions& storage, Call& call) {
  Settings settings = settings_for("s3://" + bucket + "/any", storage, call.source());
  S3Access listing = *settings.s3;
  listing.object.clear();
  listing.query = '?' + query;
  settings.aim_at(std::move(listing));
  settings.forward_only = true;
  Opened opened = open_store(std::move(settings), kWholeFile, call);
  return read_document(opened, call);
}

}  // namespace surereel::detail::http
