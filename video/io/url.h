#pragma once

#include <string>
#include <string_view>

namespace surereel::detail {

/// The parts of "scheme://user:password@host:port/path?query". They view the text.
struct UrlParts {
  explicit UrlParts(std::string_view url);

  /// Scheme, host and port, spelled alike for all URLs that have the same.
  [[nodiscard]] std::string origin() const;
  /// With no credentials, and with spaces and bytes outside ASCII escaped.
  [[nodiscard]] std::string for_request() const;

  std::string_view scheme;
  std::string_view credentials;
  /// With its port, if it names one.
  std::string_view host;
  /// The path and all that follows it.
  std::string_view rest;
};

[[nodiscard]] bool is_http_url(std::string_view url);
/// A name such as "data:2.mp4" is a file's.
[[nodiscard]] bool is_data_uri(std::string_view text);

/// A "%" that two hexadecimal digits do not follow stands for itself.
[[nodiscard]] std::string percent_decoded(std::string_view text);
/// Letters, digits and the characters of `spared` stay as they are.
[[nodiscard]] std::string percent_encoded(std::string_view text, std::string_view spared);
[[nodiscard]] std::string lower_case(std::string_view text);

}  // namespace surereel::detail
