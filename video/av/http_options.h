#pragma once

#include <optional>
#include <string>

#include "av/dictionary.h"
#include "io/http/settings.h"

// What `ffmpeg_options` mean to requests that FFmpeg does not make.
namespace surereel::av {

/// Throws std::invalid_argument, naming its replacement, for a key of FFmpeg's HTTP, TLS or TCP.
void refuse_protocol_keys(const OptionMap& options);

/// `protocol_whitelist` is a safeguard, so it holds for our stores too.
using Whitelist = std::optional<std::string>;
[[nodiscard]] Whitelist whitelist_in(const OptionMap& options);
/// These throw ReadError if it leaves the protocol out. The second also binds redirects.
void require_protocol(const Whitelist& whitelist, const char* protocol, const std::string& source);
void apply_whitelist(const Whitelist& whitelist, detail::http::Settings& settings,
                     const std::string& source);

}  // namespace surereel::av
