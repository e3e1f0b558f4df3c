#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "surereel/options.h"

namespace surereel::detail::http {

/// Which servers to believe, and what to show them.
struct Tls {
  bool verify = true;
  /// With neither, the TLS library's own choice.
  std::string ca_file;
  std::string ca_folder;
  std::string cert_file;
  std::string key_file;
};

struct S3Access {
  std::string bucket;
  std::string object;
  /// Empty, or "?" and what is asked of the bucket.
  std::string query;
  std::string region;
  /// Empty for Amazon's.
  std::string endpoint;
  /// Empty if requests go unsigned.
  std::string key;
  std::string secret;
  std::string token;

  [[nodiscard]] std::string url() const;
};

/// How to ask for one object. The environment is read when it is made, and not later.
struct Settings {
  std::string url;
  /// Lines such as "Name: value", for the URL's own origin only.
  std::vector<std::string> headers;
  std::string user_agent = "surereel/" SUREREEL_VERSION;
  std::string referer;
  /// Each is the value of a Set-Cookie header.
  std::vector<std::string> cookies;
  std::string proxy;
  std::string no_proxy;
  /// As libcurl lists them.
  std::string protocols = "http,https";
  int retries = 0;
  /// Read it in one request, as from a pipe.
  bool forward_only = false;
  Tls tls;
  std::optional<S3Access> s3;
};

/// For an http, https or s3 URL. Throws std::invalid_argument for options that make no sense.
[[nodiscard]] Settings settings_for(const std::string& url, const StorageOptions& storage);
[[nodiscard]] Tls tls_for(const StorageOptions& storage);
[[nodiscard]] S3Access s3_access_for(const std::string& url, const StorageOptions& storage);

/// The first of these environment variables that is set and not empty.
[[nodiscard]] std::string variable(std::initializer_list<const char*> names);
[[nodiscard]] bool is_region(std::string_view text);

}  // namespace surereel::detail::http
