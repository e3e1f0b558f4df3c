#pragma once

#include <string>

#include "av/dictionary.h"
#include "io/byte_store.h"

namespace surereel::av {

/// What a URL may lead to. It leaves out `file`, so that no server can name a local one.
inline constexpr const char* kNetworkProtocols =
    "http,https,httpproxy,tcp,tls,udp,rtp,srtp,srt,rtmp,rtmps,ftp,sftp,crypto,data";

/// Reads an HTTP URL in bounded ranges, or as a stream that cannot seek if the server has none.
/// The options that belong to the protocol are removed from `options`.
[[nodiscard]] detail::StorePtr open_http_store(const std::string& url, OptionMap& options,
                                               detail::Call& call);

/// Throws the error that a failed status from one of FFmpeg's protocols stands for.
[[noreturn]] void throw_network_error(const std::string& source, int status,
                                      const std::string& what = "it");

}  // namespace surereel::av
