#include "av/network.h"

#include <algorithm>
#include <cerrno>

#include "av/http_response.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

using detail::Call;

/// Fills `into`, unless that is slow enough to put the call's deadline at risk.
std::size_t receive(HttpResponse& response, std::span<std::byte> into, Call& call) {
  const auto start = std::chrono::steady_clock::now();
  std::size_t filled = 0;
  do {
    const std::size_t count = response.read(into.subspan(filled), call);
    if (count == 0) detail::throw_changed(call.source());
    filled += count;
  } while (filled < into.size() && call.can_read_ahead(start));
  return filled;
}

/// Each read is one request with both ends given. FFmpeg's own seeking leaves the end open, and
/// the server then sends megabytes that nobody reads.
class RangeStore final : public detail::ByteStore {
 public:
  RangeStore(std::string url, OptionMap options, std::int64_t size)
      : url_(std::move(url)), options_(std::move(options)), size_(size) {}

  std::size_t read(std::int64_t offset, std::span<std::byte> into, std::int64_t /*needed_until*/,
                   Call& call) override {
    HttpResponse response(url_, options_, offset, offset + std::ssize(into), call);
    if (response.stated_size() != size_) detail::throw_changed(call.source());
    return receive(response, into, call);
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return size_; }

 private:
  std::string url_;
  OptionMap options_;
  std::int64_t size_;
};

class DownloadStore final : public detail::ByteStore {
 public:
  explicit DownloadStore(std::unique_ptr<HttpResponse> response) : response_(std::move(response)) {}

  std::size_t read(std::int64_t /*offset*/, std::span<std::byte> into,
                   std::int64_t /*needed_until*/, Call& call) override {
    return response_->read(into, call);
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return std::nullopt; }

 private:
  std::unique_ptr<HttpResponse> response_;
};

int error_number_of(int status) {
  if (status == AVERROR_HTTP_NOT_FOUND) return ENOENT;
  if (status == AVERROR_HTTP_UNAUTHORIZED || status == AVERROR_HTTP_FORBIDDEN) return EACCES;
  // FFmpeg's own codes are four letters, far outside the range of errno.
  constexpr int kLargestErrno = 4095;
  return -status > kLargestErrno ? EIO : -status;
}

}  // namespace

void throw_network_error(const std::string& source, int status, const std::string& what) {
  if (status == AVERROR_PROTOCOL_NOT_FOUND) {
    throw UnsupportedError(source, "the loaded FFmpeg has no such protocol; pass a file object");
  }
  if (status == AVERROR(EMFILE) || status == AVERROR(ENFILE)) {
    detail::throw_system_error(source, -status);
  }
  // Its HTTP client says -1 when the answer is for another range than it asked for.
  if (status == -1) {
    throw ReadError(source,
                    "the server offers ranges but ignored one; VideoReader can read it with "
                    "\"seekable\" set to \"0\" in ffmpeg_options",
                    EIO);
  }
  throw ReadError(
      source,
      "cannot read " + what + ": " + error_text(status) + "; check the address and try again",
      error_number_of(status));
}

detail::StorePtr open_http_store(const std::string& url, OptionMap& options, Call& call) {
  const OptionMap given = options;
  const bool forward_only = given.contains("seekable") && given.at("seekable") == "0";
  auto first = std::make_unique<HttpResponse>(url, given, 0,
                                              forward_only ? 0 : detail::kFirstReadAhead, call);
  options = first->unused_options();
  if (!first->takes_ranges()) {
    // The same answer is read on, since some URLs work only once.
    first->forget_range();
    return std::make_shared<DownloadStore>(std::move(first));
  }
  const std::optional<std::int64_t> size = first->stated_size();
  if (!size) {
    first.reset();
    return std::make_shared<DownloadStore>(std::make_unique<HttpResponse>(url, given, 0, 0, call));
  }
  std::vector<std::byte> head(std::min(*size, detail::kFirstReadAhead));
  head.resize(receive(*first, head, call));
  return detail::with_read_ahead(std::make_shared<RangeStore>(url, given, *size), std::move(head));
}

}  // namespace surereel::av
