#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "av/callback_guard.h"
#include "av/dictionary.h"
#include "av/handles.h"

namespace surereel::av {

/// One request through FFmpeg's HTTP client, and its answer.
class HttpResponse {
 public:
  /// Asks for the bytes [begin, end). An `end` of 0 asks for all.
  HttpResponse(const std::string& url, const OptionMap& options, std::int64_t begin,
               std::int64_t end, detail::Call& call);
  HttpResponse(const HttpResponse&) = delete;
  HttpResponse& operator=(const HttpResponse&) = delete;
  ~HttpResponse() = default;

  /// Gives 0 only if the whole resource has come. A connection that ends sooner throws.
  std::size_t read(std::span<std::byte> into, detail::Call& call);
  /// For an answer that ignored the range: lets `read` go on to its end.
  void forget_range();

  [[nodiscard]] bool takes_ranges() const { return context_->seekable != 0; }
  /// Of the whole resource.
  [[nodiscard]] std::optional<std::int64_t> stated_size() const;
  [[nodiscard]] const OptionMap& unused_options() const { return unused_options_; }

 private:
  bool came_whole(detail::Call& call);

  CallbackGuard guard_;
  /// How often FFmpeg has asked whether to stop.
  std::int64_t polls_ = 0;
  Handle<AVIOContext, avio_closep> context_;
  OptionMap unused_options_;
  std::int64_t offset_;
  bool ended_ = false;
};

}  // namespace surereel::av
