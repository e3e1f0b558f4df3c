#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace surereel::detail {

/// An http or https URL, as libcurl parses it.
struct Url {
  /// Spaces and bytes outside ASCII need not be escaped, nor need an "@" in the password.
  [[nodiscard]] static std::optional<Url> parse(std::string_view text);
  /// Where a link or a redirect leads from here, if that is to http or https.
  [[nodiscard]] std::optional<Url> resolve(std::string_view reference) const;

  [[nodiscard]] bool is_https() const { return origin.starts_with("https"); }
  [[nodiscard]] bool has_login() const { return !user.empty() || !password.empty(); }
  bool operator==(const Url&) const = default;

  /// With no login and no fragment.
  std::string text;
  /// Scheme, host and port, spelled alike for all URLs that have the same.
  std::string origin;
  /// Escaped, and without the query.
  std::string path;
  std::string user;
  std::string password;
};

/// What precedes "://", in lower case. Empty if the text does not start so.
[[nodiscard]] std::string scheme_of(std::string_view text);
[[nodiscard]] bool is_http_url(std::string_view url);
/// A name such as "data:2.mp4" is a file's.
[[nodiscard]] bool is_data_uri(std::string_view text);

/// For messages. It leaves out all that could be a password or a signature, however the URL was
/// mistyped, and so does not rely on parsing it.
[[nodiscard]] std::string without_secrets(std::string_view url);

/// A "%" that two hexadecimal digits do not follow stands for itself.
[[nodiscard]] std::string percent_decoded(std::string_view text);
/// Letters, digits and the characters of `spared` stay as they are.
[[nodiscard]] std::string percent_encoded(std::string_view text, std::string_view spared);
[[nodiscard]] std::string lower_case(std::string_view text);

}  // namespace surereel::detail
