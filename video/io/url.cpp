#include "io/url.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "io/http/curl.h"

namespace surereel::detail {
namespace {

using UrlHandle = std::unique_ptr<CURLU, http::FreeWith<curl_url_cleanup>>;

/// libcurl refuses what a browser would escape.
std::string escaped_for_curl(std::string_view text) {
  std::string escaped = percent_encoded(text, R"(!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~)");
  if (scheme_of(escaped).empty()) return escaped;
  const std::size_t start = escaped.find("://") + 3;
  const std::size_t at = escaped.rfind('@', escaped.find_first_of("/?#", start));
  if (at == std::string::npos) return escaped;
  return escaped.replace(start, at - start,
                         percent_encoded(escaped.substr(start, at - start), "%:"));
}

std::string url_part(const UrlHandle& url, CURLUPart which, unsigned flags = 0) {
  char* text = nullptr;
  if (curl_url_get(url.get(), which, &text, flags) != CURLUE_OK) return {};
  return std::unique_ptr<char, http::FreeWith<curl_free>>(text).get();
}

std::optional<Url> parse_url(const std::string& base, std::string_view text, unsigned flags) {
  const UrlHandle handle(http::or_bad_alloc(curl_url()));
  if (!base.empty()) curl_url_set(handle.get(), CURLUPART_URL, base.c_str(), 0);
  if (curl_url_set(handle.get(), CURLUPART_URL, escaped_for_curl(text).c_str(), flags) !=
      CURLUE_OK) {
    return std::nullopt;
  }
  Url url{.origin = lower_case(fmt::format("{}://{}:{}", url_part(handle, CURLUPART_SCHEME),
                                           url_part(handle, CURLUPART_HOST),
                                           url_part(handle, CURLUPART_PORT, CURLU_DEFAULT_PORT))),
          .path = url_part(handle, CURLUPART_PATH),
          .user = percent_decoded(url_part(handle, CURLUPART_USER)),
          .password = percent_decoded(url_part(handle, CURLUPART_PASSWORD))};
  for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_FRAGMENT}) {
    curl_url_set(handle.get(), part, nullptr, 0);
  }
  url.text = url_part(handle, CURLUPART_URL);
  return is_http_url(url.text) ? std::optional(url) : std::nullopt;
}

/// Such as "127.0.0.1:8000", which is surely no user and password.
bool is_address_and_port(std::string_view text) {
  if (text.starts_with('[')) return text.find('@') == std::string_view::npos;
  if (text.starts_with("localhost:")) {
    text.remove_prefix(text.find(':'));
  } else if (std::ranges::count(text, '.') != 3) {
    return false;
  }
  return text.find_first_not_of("0123456789.:") == std::string_view::npos;
}

}  // namespace

std::optional<Url> Url::parse(std::string_view text) {
  return is_http_url(text) ? parse_url({}, text, CURLU_PATH_AS_IS) : std::nullopt;
}

std::optional<Url> Url::resolve(std::string_view reference) const {
  return parse_url(text, reference, 0);
}

std::string scheme_of(std::string_view text) {
  const std::size_t end =
      std::ranges::find_if_not(
          text, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '+'; }) -
      text.begin();
  return text.substr(end).starts_with("://") ? lower_case(text.substr(0, end)) : "";
}

bool is_http_url(std::string_view url) {
  const std::string scheme = scheme_of(url);
  return scheme == "http" || scheme == "https";
}

std::string without_secrets(std::string_view url) {
  constexpr std::size_t kNone = std::string_view::npos;
  const std::size_t start = std::min(url.find_first_not_of('/', url.find(':') + 1), url.size());
  std::string name(url.substr(0, start));
  std::string_view rest = url.substr(start);
  // An S3 key has no query, and may hold any character.
  if (scheme_of(url) == "s3" && rest.substr(0, rest.find('/')).find(':') == kNone) {
    return std::string(url);
  }
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?#"));
  const std::size_t query = rest.find_first_of("?#");
  const std::size_t last_at = rest.rfind('@');
  if (last_at != kNone && last_at > authority.size() && rest.find(':') < std::min(last_at, query) &&
      !is_address_and_port(authority)) {
    // In "me:12/34@host/a.mp4" either "me" or "host" is the host, and so after a "?" what follows
    // the "@" may be a query's.
    name += "...";
    rest = query < last_at ? "" : rest.substr(last_at);
  } else {
    rest.remove_prefix(authority.rfind('@') + 1);
  }
  // Some cameras take a password in the path.
  const std::string lower = lower_case(rest);
  return name += rest.substr(
             0, std::min({rest.find_first_of("?#"), lower.find("password="), lower.find("pwd=")}));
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
