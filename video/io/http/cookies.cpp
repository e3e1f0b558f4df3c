#include "io/http/cookies.h"

#include <curl/curl.h>

#include <ctime>
#include <sstream>

#include "io/url.h"

namespace surereel::detail::http {
namespace {

bool is_within(const std::string& host, std::string domain) {
  if (!domain.starts_with('.')) domain.insert(domain.begin(), '.');
  return ('.' + host).ends_with(domain) ||
         ('.' + host.substr(0, host.rfind(':'))).ends_with(domain);
}

}  // namespace

std::string cookies_for(const std::string& url, bool at_home,
                        std::span<const std::string> cookies) {
  const UrlParts parts(url);
  std::string header;
  for (const std::string& cookie : cookies) {
    std::istringstream fields(cookie);
    std::string pair;
    std::getline(fields >> std::ws, pair, ';');
    bool right_host = at_home;
    bool applies = !pair.empty();
    for (std::string field; std::getline(fields >> std::ws, field, ';');) {
      const std::string name = lower_case(field.substr(0, field.find('=')));
      const std::string value = field.substr(field.find('=') + 1);
      if (name == "domain") right_host = is_within(lower_case(parts.host), lower_case(value));
      if (name == "path" && !parts.rest.starts_with(value)) applies = false;
      if (name == "expires") {
        const std::time_t end = curl_getdate(value.c_str(), nullptr);
        if (end >= 0 && end < std::time(nullptr)) applies = false;
      }
    }
    if (right_host && applies) header += (header.empty() ? "" : "; ") + pair;
  }
  return header;
}

}  // namespace surereel::detail::http
