#include "av/http_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <sstream>
#include <stdexcept>

#include "io/url.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

using detail::http::Settings;

/// The rest of the three protocols' keys, from FFmpeg 4.2 to 9. So is any that starts "reconnect".
// clang-format off
constexpr auto kIgnoredKeys = std::to_array<std::string_view>({
    "auth_type", "chunked_post", "content_type", "icy", "initial_request_size", "listen",
    "listen_timeout", "local_addr", "local_port", "location", "max_redirects", "method",
    "multiple_requests", "post_data", "recv_buffer_size", "request_size", "respect_retry_after",
    "rw_timeout", "send_buffer_size", "send_expect_100", "short_seek_size", "tcp_keepalive",
    "tcp_mss", "tcp_nodelay", "timeout", "verifyhost"});
// clang-format on

std::vector<std::string> pieces_of(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream rest(text);
  for (std::string piece; std::getline(rest >> std::ws, piece, separator);) {
    std::erase(piece, '\r');
    pieces.push_back(piece);
  }
  return pieces;
}

std::int64_t number_for(const std::string& key, const std::string& value) {
  if (value == "true" || value == "yes" || value == "on") return 1;
  if (value == "false" || value == "no" || value == "off") return 0;
  if (value == "auto") return -1;
  std::int64_t number = 0;
  const auto parsed = std::from_chars(value.data(), value.data() + value.size(), number);
  if (parsed.ec == std::errc() && parsed.ptr == value.data() + value.size()) return number;
  throw std::invalid_argument(
      fmt::format(R"(ffmpeg_options cannot have "{}" for "{}")", value, key));
}

void allow_only(const std::string& whitelist, Settings& settings, const std::string& source) {
  const std::vector<std::string> listed = pieces_of(whitelist, ',');
  const auto has = [&](const char* name) {
    return std::ranges::count(listed, name) + std::ranges::count(listed, "ALL") > 0;
  };
  const bool http = has("tcp") && has("http");
  const bool https = has("tcp") && has("tls") && has("https");
  settings.protocols = http && https ? "http,https" : http ? "http" : "https";
  if (detail::UrlParts(settings.url).origin().starts_with("https") ? https : http) return;
  throw ReadError(source, "protocol_whitelist in ffmpeg_options leaves out its protocol", EINVAL);
}

}  // namespace

HttpKeys take_http_keys(OptionMap& options, Settings& settings, const std::string& source) {
  const std::map<std::string_view, std::string*> texts{
      {"user_agent", &settings.user_agent},   {"user-agent", &settings.user_agent},
      {"referer", &settings.referer},         {"http_proxy", &settings.proxy},
      {"ca_file", &settings.tls.ca_file},     {"cafile", &settings.tls.ca_file},
      {"cert_file", &settings.tls.cert_file}, {"key_file", &settings.tls.key_file}};
  HttpKeys keys;
  std::erase_if(options, [&](const auto& option) {
    const auto& [key, value] = option;
    if (const auto text = texts.find(key); text != texts.end()) {
      if (value.find_first_of("\r\n") != std::string::npos) {
        throw std::invalid_argument(key + " in ffmpeg_options must not hold a line break");
      }
      *text->second = value;
    } else if (key == "headers") {
      std::ranges::move(pieces_of(value, '\n'), std::back_inserter(settings.headers));
    } else if (key == "cookies") {
      settings.cookies = pieces_of(value, '\n');
    } else if (key == "seekable") {
      settings.forward_only = number_for(key, value) == 0;
    } else if (key == "tls_verify") {
      settings.tls.verify = number_for(key, value) != 0;
    } else if (key == "offset") {
      keys.window.begin = number_for(key, value);
    } else if (key == "end_offset") {
      if (const std::int64_t end = number_for(key, value); end != 0) keys.window.end = end;
    } else if (key == "protocol_whitelist") {
      allow_only(value, settings, source);
    } else if (key.starts_with("reconnect") || std::ranges::count(kIgnoredKeys, key) > 0) {
      keys.ignored.push_back(key);
    } else {
      return false;
    }
    return true;
  });
  if (keys.window.begin < 0 || keys.window.end <= keys.window.begin) {
    throw std::invalid_argument("offset in ffmpeg_options must be from 0, and below end_offset");
  }
  return keys;
}

OptionMap tls_options_for(const detail::http::Tls& tls) {
  OptionMap options{{"tls_verify", tls.verify ? "1" : "0"},
                    {"ca_file", tls.ca_file},
                    {"cert_file", tls.cert_file},
                    {"key_file", tls.key_file}};
  std::erase_if(options, [](const auto& option) { return option.second.empty(); });
  return options;
}

}  // namespace surereel::av
