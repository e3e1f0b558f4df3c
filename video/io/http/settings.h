#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/http/curl.h"
#include "io/http/s3.h"
#include "io/url.h"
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

/// Each is empty for none.
struct Proxies {
  std::string http;
  std::string https;
  std::string except;
};

/// How to ask for one object. The environment is read when it is made, and not later.
struct Settings {
  Url url;
  /// The URL that the caller gave. Only its origin sees its login and `headers`, wherever links and
  /// redirects lead.
  Url home;
  /// Lines such as "Name: value".
  std::vector<std::string> headers;
  /// The cookies that servers have set, which a playlist shares with its parts.
  std::shared_ptr<CURLSH> cookies;
  Proxies proxies;
  /// As libcurl lists them.
  std::string protocols = "http,https";
  int retries = 0;
  /// Read it in one request, as from a pipe.
  bool forward_only = false;
  Tls tls;
  std::optional<S3Access> s3;

  /// Makes it the settings of that object, which is then its home.
  void aim_at(S3Access object);
};

// These throw std::invalid_argument for options that make no sense.

/// With no URL yet.
[[nodiscard]] Settings settings_for(const StorageOptions& storage);
/// For an http, https or s3 URL. One that cannot be asked for is a MisfitError about `source`.
[[nodiscard]] Settings settings_for(const std::string& url, const StorageOptions& storage,
                                    const std::string& source);
[[nodiscard]] Tls tls_for(const StorageOptions& storage);

/// The first of these environment variables that is set and not empty.
[[nodiscard]] std::string variable(std::initializer_list<const char*> names);

}  // namespace surereel::detail::http
