#include "av/http_response.h"

#include <algorithm>
#include <cerrno>
#include <climits>

#include "av/network.h"
#include "surereel/error.h"

namespace surereel::av {

using detail::Call;

HttpResponse::HttpResponse(const std::string& url, const OptionMap& options, std::int64_t begin,
                           std::int64_t end, Call& call)
    : offset_(begin) {
  Dictionary settings(options);
  if (!settings.contains("protocol_whitelist")) {
    settings.set("protocol_whitelist", kNetworkProtocols);
  }
  settings.set("offset", std::to_string(begin));
  settings.set("end_offset", std::to_string(end));
  const auto on_poll = [](void* opaque) {
    auto& self = *static_cast<HttpResponse*>(opaque);
    ++self.polls_;
    return self.guard_.must_stop() ? 1 : 0;
  };
  const AVIOInterruptCB interrupt{on_poll, this};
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

void HttpResponse::forget_range() {
  av_opt_set_int(context_.get(), "end_offset", 0, AV_OPT_SEARCH_CHILDREN);
}

std::optional<std::int64_t> HttpResponse::stated_size() const {
  // A length of "*" is read as 0.
  const std::int64_t size = avio_size(context_.get());
  return size > 0 ? std::optional(size) : std::nullopt;
}

std::size_t HttpResponse::read(std::span<std::byte> into, Call& call) {
  if (ended_) return 0;
  const int count = guard_.enter(call, [&] {
    return avio_read_partial(context_.get(), reinterpret_cast<unsigned char*>(into.data()),
                             static_cast<int>(std::min<std::size_t>(into.size(), INT_MAX)));
  });
  if (count > 0) {
    offset_ += count;
    call.counters().bytes_read += count;
    return static_cast<std::size_t>(count);
  }
  if (context_->error < 0 && context_->error != AVERROR(EIO)) {
    throw_network_error(call.source(), context_->error);
  }
  ended_ = came_whole(call);
  if (ended_) return 0;
  throw ReadError(call.source(), "the connection closed before the last byte came; try again",
                  ECONNRESET);
}

bool HttpResponse::came_whole(Call& call) {
  if (const auto size = stated_size()) return offset_ >= *size;
  // The status cannot tell: FFmpeg 5 calls a chunked body that was cut short an ordinary end, and
  // FFmpeg 9 calls a whole one an error. But each protocol layer polls before it reads, and only
  // while the last chunk is still owed does a further read go below HTTP to the socket.
  const std::int64_t before = polls_;
  const int at_end = guard_.enter(call, [&] { return avio_feof(context_.get()); });  // reads once
  return at_end != 0 && polls_ - before <= 1;
}

}  // namespace surereel::av
