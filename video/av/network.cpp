#include "av/network.h"

#include <algorithm>
#include <cerrno>
#include <climits>

#include "av/callback_guard.h"
#include "av/handles.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

using detail::Call;

/// One HTTP response.
class Response {
 public:
  /// An `end` of 0 asks for no range.
  Response(const std::string& url, const OptionMap& options, std::int64_t begin, std::int64_t end,
           Call& call) {
    Dictionary settings(options);
    settings.set("protocol_whitelist", kNetworkProtocols);
    settings.set("offset", std::to_string(begin));
    settings.set("end_offset", std::to_string(end));
    const AVIOInterruptCB interrupt = guard_.interrupt();
    const int status = guard_.enter(call, [&] {
      AVIOContext* opened = nullptr;
      const int result =
          avio_open2(&opened, url.c_str(), AVIO_FLAG_READ, &interrupt, settings.address());
      context_.reset(opened);
      return result;
    });
    if (status < 0) throw_network_error(call.source(), status);
    unused_options_ = settings.left_of(options);
  }

  std::size_t read(std::span<std::byte> into, Call& call) {
    const int count = guard_.enter(call, [&] {
      return avio_read_partial(context_.get(), reinterpret_cast<unsigned char*>(into.data()),
                               static_cast<int>(std::min<std::size_t>(into.size(), INT_MAX)));
    });
    if (count <= 0 && context_->error < 0) throw_network_error(call.source(), context_->error);
    if (count < 0 && count != AVERROR_EOF) throw_network_error(call.source(), count);
    call.counters().bytes_read += std::max(count, 0);
    return static_cast<std::size_t>(std::max(count, 0));
  }
  /// The whole resource's length, if the server takes ranges.
  [[nodiscard]] std::optional<std::int64_t> ranged_size() const {
    const std::int64_t size = context_->seekable != 0 ? avio_size(context_.get()) : -1;
    return size < 0 ? std::nullopt : std::optional(size);
  }
  [[nodiscard]] const OptionMap& unused_options() const { return unused_options_; }

 private:
  CallbackGuard guard_;
  Handle<AVIOContext, avio_closep> context_;
  OptionMap unused_options_;
};

/// Each read is one request with both ends given. FFmpeg's own seeking leaves the end open, and
/// the server then sends megabytes that nobody reads.
class RangeStore final : public detail::ByteStore {
 public:
  RangeStore(std::string url, OptionMap options, std::int64_t size)
      : url_(std::move(url)), options_(std::move(options)), size_(size) {}

  std::size_t read(std::int64_t offset, std::span<std::byte> into, std::int64_t /*needed_until*/,
                   Call& call) override {
    Response response(url_, options_, offset, offset + std::ssize(into), call);
    if (response.ranged_size() != size_) detail::throw_changed(call.source());
    for (std::span<std::byte> rest = into; !rest.empty();) {
      const std::size_t count = response.read(rest, call);
      if (count == 0) throw_network_error(call.source(), AVERROR(ECONNRESET));
      rest = rest.subspan(count);
    }
    return into.size();
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return size_; }

 private:
  std::string url_;
  OptionMap options_;
  std::int64_t size_;
};

class DownloadStore final : public detail::ByteStore {
 public:
  DownloadStore(const std::string& url, const OptionMap& options, Call& call)
      : response_(url, options, 0, 0, call) {}

  std::size_t read(std::int64_t /*offset*/, std::span<std::byte> into,
                   std::int64_t /*needed_until*/, Call& call) override {
    return response_.read(into, call);
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return std::nullopt; }

 private:
  Response response_;
};

}  // namespace

void throw_network_error(const std::string& source, int status) {
  if (status == AVERROR_PROTOCOL_NOT_FOUND) {
    throw UnsupportedError(source, "the loaded FFmpeg has no such protocol; pass a file object");
  }
  // FFmpeg's own codes are four letters, far outside the range of errno.
  constexpr int kLargestErrno = 4095;
  const int error_number = status == AVERROR_HTTP_NOT_FOUND          ? ENOENT
                           : -status > kLargestErrno || status == -1 ? EIO
                                                                     : -status;
  // Its HTTP client says -1 when the answer is for another range than it asked for.
  const std::string cause =
      status == -1 ? "the server ignored a range request" : error_text(status);
  throw ReadError(source, "cannot read it: " + cause + "; check the URL and try again",
                  error_number);
}

detail::StorePtr open_http_store(const std::string& url, OptionMap& options, Call& call) {
  const OptionMap given = options;
  std::optional<std::int64_t> size;
  {
    Response first(url, given, 0, 1, call);
    options = first.unused_options();
    size = first.ranged_size();
  }
  if (!size) return std::make_shared<DownloadStore>(url, given, call);
  return detail::with_read_ahead(std::make_shared<RangeStore>(url, given, *size));
}

}  // namespace surereel::av
