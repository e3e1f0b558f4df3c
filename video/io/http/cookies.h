#pragma once

#include <span>
#include <string>

namespace surereel::detail::http {

/// The Cookie header for a URL, from the caller's own Set-Cookie values. One that names no domain
/// is sent only `at_home`. As in FFmpeg and unlike in libcurl, a domain may have a port.
[[nodiscard]] std::string cookies_for(const std::string& url, bool at_home,
                                      std::span<const std::string> cookies);

}  // namespace surereel::detail::http
