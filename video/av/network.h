#pragma once

#include <string>

namespace surereel::av {

/// What a URL may lead to. It leaves out `file`, so that no server can name a local one.
inline constexpr const char* kNetworkProtocols =
    "http,https,httpproxy,tcp,tls,udp,rtp,srtp,srt,rtmp,rtmps,ftp,sftp,crypto,data";

/// Throws the error that a failed status from one of FFmpeg's protocols stands for.
[[noreturn]] void throw_network_error(const std::string& source, int status,
                                      const std::string& what = "it");

}  // namespace surereel::av
