#include "av/network.h"

#include <cerrno>

#include "av/handles.h"
#include "av/playlist/playlist.h"
#include "io/http/settings.h"
#include "io/text.h"
#include "os/descriptor.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

/// What a URL may lead to. It leaves out `file`, so that no server can name a local one.
constexpr std::string_view kNetworkProtocols =
    "http,https,httpproxy,tcp,tls,udp,rtp,srtp,srt,rtmp,rtmps,ftp,sftp,crypto,data";

int error_number_of(int status) {
  if (status == AVERROR_HTTP_NOT_FOUND) return ENOENT;
  if (status == AVERROR_HTTP_UNAUTHORIZED || status == AVERROR_HTTP_FORBIDDEN) return EACCES;
  // FFmpeg's own codes are four letters, far outside the range of errno.
  constexpr int kLargestErrno = 4095;
  return -status > kLargestErrno ? EIO : -status;
}

bool is_over_tls(const std::string& scheme) {
  return scheme == "rtsps" || scheme == "rtmps" || scheme == "rtmpts" || scheme == "tls";
}

/// An older RTSP demuxer hands no option on to its connection, and librtmp takes none.
bool takes_tls_options(const std::string& scheme) {
  if (scheme.starts_with("rtmp")) {
    return std::string_view(avformat_configuration()).find("--enable-librtmp") == std::string::npos;
  }
  const AVInputFormat* rtsp = av_find_input_format("rtsp");
  if (!scheme.starts_with("rtsp") || rtsp == nullptr) return true;
  const AVClass* options = rtsp->priv_class;
  return av_opt_find(static_cast<void*>(&options), "tls_verify", nullptr, 0,
                     AV_OPT_SEARCH_FAKE_OBJ) != nullptr;
}

/// Some schemes, such as rtsp, belong to a demuxer and not to a protocol.
bool is_known_to_ffmpeg(const std::string& url) {
  AVProbeData probe{};
  probe.filename = url.c_str();
  return avio_find_protocol_name(url.c_str()) != nullptr ||
         av_probe_input_format(&probe, /*is_opened=*/0) != nullptr;
}

[[noreturn]] void throw_no_protocol(const std::string& source) {
  throw UnsupportedError(source,
                         "neither surereel nor the loaded FFmpeg has this protocol; pass a file "
                         "object, such as fsspec's");
}

}  // namespace

OptionMap camera_options(const std::string& url, const Options& options,
                         const std::string& source) {
  const std::string scheme = detail::scheme_of(url);
  if (scheme.ends_with("+http") || scheme.ends_with("+https")) {
    throw UnsupportedError(source, "FFmpeg would fetch it by rules of its own; give the plain URL");
  }
  if (!is_known_to_ffmpeg(scheme + "://")) throw_no_protocol(source);
  const detail::http::Tls tls = detail::http::tls_for(options.storage_options);
  const auto transport = options.ffmpeg_options.find("rtsp_transport");
  const bool tunnelled = transport != options.ffmpeg_options.end() &&
                         transport->second.find("https") != std::string::npos;
  if (tls.verify && (is_over_tls(scheme) || tunnelled)) {
    if (!takes_tls_options(scheme)) {
      throw UnsupportedError(
          source,
          "the loaded FFmpeg cannot check this camera's certificate; use a newer "
          "one, or set \"verify\" in storage_options to false to trust any");
    }
    if (tls.ca_file.empty() && !tls.ca_folder.empty()) {
      throw UnsupportedError(source, "for a camera, \"verify\" must name a CA file, not a folder");
    }
  }
  OptionMap chosen{{"tls_verify", tls.verify ? "1" : "0"},
                   {"ca_file", tls.ca_file},
                   {"cert_file", tls.cert_file},
                   {"key_file", tls.key_file.empty() ? tls.cert_file : tls.key_file}};
  std::erase_if(chosen, [](const auto& option) { return option.second.empty(); });
  return chosen;
}

OptionMap options_to_open(const Input& input) {
  OptionMap options = input.playlist ? input.playlist->options : OptionMap();
  if (input.playlist || !input.follow_links) options["protocol_whitelist"] = "none";
  if (input.follow_links && !input.remote) options["enable_drefs"] = "1";
  options.insert(input.demuxer_options.begin(), input.demuxer_options.end());
  options.insert(input.camera_options.begin(), input.camera_options.end());
  options.try_emplace("protocol_whitelist",
                      std::string(kNetworkProtocols) + (input.remote ? "" : ",file"));
  // A camera's protocol may tunnel through HTTP. Nothing else may use FFmpeg's.
  if (input.bytes || !input.location.starts_with("rt")) {
    // FFmpeg leaks a blacklist with each file that it opens (avio_close).
    std::string allowed = "none";
    for (std::string_view rest = options["protocol_whitelist"]; !rest.empty();) {
      const std::string name(detail::take_until(rest, ","));
      if (name != "http" && name != "https") allowed += "," + name;
    }
    options["protocol_whitelist"] = allowed;
  }
  return options;
}

void throw_network_error(const std::string& source, int status) {
  if (status == AVERROR_PROTOCOL_NOT_FOUND) throw_no_protocol(source);
  if (status == AVERROR(EMFILE) || status == AVERROR(ENFILE)) {
    detail::throw_system_error(source, -status);
  }
  // FFmpeg has no status of its own for a certificate.
  const bool may_be_untrusted = status == AVERROR(EIO) && is_over_tls(detail::scheme_of(source));
  throw ReadError(source,
                  "cannot read it: " + error_text(status) +
                      (may_be_untrusted ? "; if its certificate is not trusted, set \"verify\" in "
                                          "storage_options to the path of its CA's, or to false"
                                        : "; check the address and try again"),
                  error_number_of(status));
}

}  // namespace surereel::av
