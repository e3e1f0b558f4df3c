#include "av/http_options.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <stdexcept>

#include "surereel/error.h"

namespace surereel::av {
namespace {

struct Replacement {
  /// From FFmpeg 4.2 to 9.
  const char* keys;
  const char* advice;
};

constexpr auto kReplacements = std::to_array<Replacement>({
    {"headers,user_agent,user-agent,referer,cookies,content_type,icy",
     R"(give headers in storage_options, such as {"headers": {"Cookie": "a=1"}})"},
    {"http_proxy", "give proxy in storage_options"},
    {"seekable", "give seekable in storage_options"},
    {"tls_verify,verify,ca_file,cafile,verifyhost", "give verify in storage_options"},
    {"cert_file,key_file,cert,key,cert_pem,key_pem", "give cert in storage_options"},
    {"offset,end_offset", "pass a ByteRange as the source"},
    {"timeout,rw_timeout,listen_timeout", "use the option timeout, in seconds"},
    {"reconnect,reconnect_at_eof,reconnect_streamed,reconnect_on_network_error,"
     "reconnect_on_http_error,reconnect_delay_max,reconnect_delay_total_max,reconnect_max_retries,"
     "respect_retry_after",
     "give retries in storage_options"},
    {"auth_type,chunked_post,initial_request_size,listen,local_addr,local_port,location,"
     "max_redirects,method,multiple_requests,post_data,recv_buffer_size,request_size,"
     "send_buffer_size,send_expect_100,short_seek_size,tcp_keepalive,tcp_mss,tcp_nodelay",
     "leave it out, since storage_options needs nothing in its place"},
});

bool allows(const Whitelist& whitelist, const char* protocol) {
  return !whitelist || av_match_name(protocol, whitelist->c_str()) != 0;
}

}  // namespace

void refuse_protocol_keys(const OptionMap& options) {
  for (const auto& [key, value] : options) {
    for (const auto& [keys, advice] : kReplacements) {
      if (av_match_name(key.c_str(), keys) == 0) continue;
      throw std::invalid_argument(fmt::format(
          R"(ffmpeg_options cannot have "{}" for an HTTP or S3 source; {})", key, advice));
    }
  }
}

Whitelist whitelist_in(const OptionMap& options) {
  const auto found = options.find("protocol_whitelist");
  return found != options.end() ? Whitelist(found->second) : std::nullopt;
}

void require_protocol(const Whitelist& whitelist, const char* protocol, const std::string& source) {
  if (allows(whitelist, protocol)) return;
  throw ReadError(source, "protocol_whitelist in ffmpeg_options leaves out its protocol", EINVAL);
}

void apply_whitelist(const Whitelist& whitelist, detail::http::Settings& settings,
                     const std::string& source) {
  const bool secure = settings.url.is_https();
  require_protocol(whitelist, secure ? "https" : "http", source);
  if (!allows(whitelist, secure ? "http" : "https")) settings.protocols = secure ? "https" : "http";
}

}  // namespace surereel::av
