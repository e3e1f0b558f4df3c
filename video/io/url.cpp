#include "io/url.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace surereel::detail {

UrlParts::UrlParts(std::string_view url) {
  const std::size_t colon = url.find("://");
  if (colon == std::string_view::npos) return;
  scheme = url.substr(0, colon);
  url.remove_prefix(colon + 3);
  host = url.substr(0, url.find_first_of("/?#"));
  rest = url.substr(host.size());
  if (const std::size_t at = host.rfind('@'); at != std::string_view::npos) {
    credentials = host.substr(0, at);
    host.remove_prefix(at + 1);
  }
}

std::string UrlParts::origin() const {
  std::string text = lower_case(fmt::format("{}://{}", scheme, host));
  const std::string_view usual_port = text.starts_with("https:") ? ":443" : ":80";
  if (text.ends_with(usual_port)) text.resize(text.size() - usual_port.size());
  return text;
}

std::string UrlParts::for_request() const {
  return fmt::format("{}://{}{}", scheme, host,
                     percent_encoded(rest, R"(!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~)"));
}

bool is_http_url(std::string_view url) {
  const std::string scheme = lower_case(UrlParts(url).scheme);
  return scheme == "http" || scheme == "https";
}

bool is_data_uri(std::string_view text) {
  if (!text.starts_with("data:")) return false;
  constexpr std::array<std::string_view, 5> kTypes{"video/", "audio/", "image/", "application/",
                                                   "text/"};
  const std::string_view header = text.substr(5, text.find(',') - 5);
  return header.ends_with(";base64") ||
         std::ranges::any_of(kTypes, [&](auto type) { return header.starts_with(type); });
}

std::string percent_decoded(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool escaped =
        text.size() >= 3 && text.front() == '%' &&
        std::from_chars(&text[1], text.data() + 3, byte, 16).ptr == text.data() + 3;
    plain += escaped ? static_cast<char>(byte) : text.front();
    text.remove_prefix(escaped ? 3 : 1);
  }
  return plain;
}

std::string percent_encoded(std::string_view text, std::string_view spared) {
  std::string escaped;
  for (const char each : text) {
    const bool plain = (each >= '0' && each <= '9') || (each >= 'a' && each <= 'z') ||
                       (each >= 'A' && each <= 'Z') || spared.find(each) != std::string_view::npos;
    escaped +=
        plain ? std::string(1, each) : fmt::format("%{:02X}", static_cast<unsigned char>(each));
  }
  return escaped;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& each : lower) {
    if (each >= 'A' && each <= 'Z') each += 'a' - 'A';
  }
  return lower;
}

}  // namespace surereel::detail
