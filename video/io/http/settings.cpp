#include "io/http/settings.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <stdexcept>

#include "io/url.h"

namespace surereel::detail::http {
namespace {

/// A wheel's libcurl and OpenSSL know only the paths of the system that built them.
std::string system_ca_file() {
  constexpr std::array kBundles{
      "/etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu, Alpine, Arch
      "/etc/pki/tls/certs/ca-bundle.crt",                   // Red Hat, Amazon Linux
      "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora
      "/etc/ssl/ca-bundle.pem",                             // SUSE
      "/etc/ssl/cert.pem",
  };
  for (const char* bundle : kBundles) {
    if (access(bundle, R_OK) == 0) return bundle;
  }
  return {};
}

/// The value is not quoted, since it may be a secret.
std::string header_line(const std::string& name, const std::string& value) {
  if (name.empty() || percent_encoded(name, "!#$%&'*+-.^_`|~") != name) {
    throw std::invalid_argument("storage_options has a header whose name is not a valid one");
  }
  if (value.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
    throw std::invalid_argument(
        fmt::format("the header {} in storage_options must not hold a line break", name));
  }
  return name + ": " + value;
}

}  // namespace

std::string variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return {};
}

Tls tls_for(const StorageOptions& storage) {
  Tls tls{.verify = storage.verify};
  if (!storage.ca_file.empty()) {
    std::error_code ignored;
    (std::filesystem::is_directory(storage.ca_file, ignored) ? tls.ca_folder : tls.ca_file) =
        std::filesystem::absolute(storage.ca_file);
    return tls;
  }
  tls.ca_file = variable({"SSL_CERT_FILE", "CURL_CA_BUNDLE"});
  tls.ca_folder = variable({"SSL_CERT_DIR"});
  if (tls.ca_file.empty()) tls.ca_file = system_ca_file();
  return tls;
}

Settings settings_for(const std::string& url, const StorageOptions& storage) {
  if (storage.retries < 0) {
    throw std::invalid_argument("retries in storage_options must not be negative");
  }
  Settings settings{.url = url, .retries = storage.retries, .tls = tls_for(storage)};
  for (const auto& [name, value] : storage.headers) {
    settings.headers.push_back(header_line(name, value));
  }
  // The two variables that FFmpeg reads, so that files and playlists go the same way.
  if (const std::string proxy = variable({"http_proxy"}); proxy.starts_with("http://")) {
    settings.proxy = proxy;
  }
  settings.no_proxy = variable({"no_proxy"});
  for (std::size_t star = 0; (star = settings.no_proxy.find("*.")) != std::string::npos;) {
    settings.no_proxy.erase(star, 1);
  }
  if (!is_http_url(url)) {
    const S3Access& s3 = settings.s3.emplace(s3_access_for(url, storage));
    settings.url = s3.url();
    if (!s3.token.empty()) {
      settings.headers.push_back(header_line("x-amz-security-token", s3.token));
    }
    const std::string bundle = variable({"AWS_CA_BUNDLE"});
    if (storage.ca_file.empty() && !bundle.empty()) settings.tls.ca_file = bundle;
  }
  return settings;
}

}  // namespace surereel::detail::http
