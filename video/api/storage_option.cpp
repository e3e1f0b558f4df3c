#include "api/storage_option.h"

#include <fmt/core.h>

#include <charconv>
#include <map>
#include <optional>
#include <stdexcept>

#include "io/url.h"

namespace surereel::detail {
namespace {

std::optional<bool> truth_of(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "1") return true;
  if (word == "false" || word == "0") return false;
  return std::nullopt;
}

}  // namespace

void set_storage_option(StorageOptions& options, std::string_view key, std::string_view value) {
  const auto require = [&](bool holds, const char* wanted) {
    if (!holds)
      throw std::invalid_argument(fmt::format("{} in storage_options must be {}", key, wanted));
  };
  const std::map<std::string_view, std::string*> texts{
      {"key", &options.key},         {"secret", &options.secret},
      {"token", &options.token},     {"region", &options.region},
      {"profile", &options.profile}, {"endpoint_url", &options.endpoint_url}};
  if (const auto text = texts.find(key); text != texts.end()) {
    *text->second = value;
  } else if (key == "headers") {
    const std::size_t colon = value.find(':');
    require(colon != std::string_view::npos, "such as \"Name: value\"");
    const std::size_t start = std::min(value.find_first_not_of(' ', colon + 1), value.size());
    options.headers[std::string(value.substr(0, colon))] = value.substr(start);
  } else if (key == "retries") {
    const auto parsed = std::from_chars(value.begin(), value.end(), options.retries);
    require(parsed.ec == std::errc() && parsed.ptr == value.end() && options.retries >= 0,
            "an integer from 0");
  } else if (key == "verify") {
    require(!value.empty(), "true, false or the path of a CA file");
    options.verify = truth_of(value).value_or(true);
    options.ca_file = truth_of(value) ? "" : value;
  } else if (key == "anon" || key == "seekable") {
    require(truth_of(value).has_value(), "true or false");
    (key == "anon" ? options.anon : options.seekable) = *truth_of(value);
  } else if (key == "proxy") {
    require(!truth_of(value), "a URL, or empty for none");
    options.proxy = value;
  } else if (key == "cert") {
    require(!value.empty() && !truth_of(value) && options.key_file.empty(),
            "the path of a certificate, and perhaps then that of its key");
    (options.cert_file.empty() ? options.cert_file : options.key_file) = value;
  } else {
    require(key != "credentials", "a function");
    throw std::invalid_argument(
        fmt::format("storage_options has no key \"{}\"; it has headers, retries, verify, cert, "
                    "proxy, seekable, key, secret, token, credentials, profile, region, "
                    "endpoint_url and anon",
                    key));
  }
}

}  // namespace surereel::detail
