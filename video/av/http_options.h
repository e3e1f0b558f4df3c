#pragma once

#include <string>
#include <vector>

#include "av/dictionary.h"
#include "base/byte_extent.h"
#include "io/http/settings.h"

// FFmpeg's HTTP options and ours, each in the other's terms.
namespace surereel::av {

struct HttpKeys {
  /// From `offset` and `end_offset`.
  detail::ByteExtent window{0, INT64_MAX};
  /// Those that mean something only to FFmpeg's own client.
  std::vector<std::string> ignored;
};

/// Moves the keys of FFmpeg's HTTP, TLS and TCP protocols out of `options`, and into `settings`.
[[nodiscard]] HttpKeys take_http_keys(OptionMap& options, detail::http::Settings& settings,
                                      const std::string& source);

/// What makes FFmpeg's own client check certificates as ours does.
[[nodiscard]] OptionMap tls_options_for(const detail::http::Tls& tls);

}  // namespace surereel::av
