#include "io/http/settings.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "io/text.h"
#include "surereel/error.h"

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

/// libcurl would read the variables itself, but on its thread, while another may be setting them.
Proxies proxies_for(const StorageOptions& storage) {
  if (storage.proxy) return {*storage.proxy, *storage.proxy, ""};
  // HTTP_PROXY is left out, since a CGI program's caller can set it.
  return {variable({"http_proxy", "all_proxy", "ALL_PROXY"}),
          variable({"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"}),
          variable({"no_proxy", "NO_PROXY"})};
}

std::string absolute_or_empty(const std::filesystem::path& path) {
  return path.empty() ? path : std::filesystem::absolute(path);
}

}  // namespace

void Settings::aim_at(S3Access object) {
  url = home = object.url();
  s3 = std::move(object);
}

std::string variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return {};
}

Tls tls_for(const StorageOptions& storage) {
  Tls tls{.verify = storage.verify,
          .cert_file = absolute_or_empty(storage.cert_file),
          .key_file = absolute_or_empty(storage.key_file)};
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

Settings settings_for(const StorageOptions& storage) {
  if (storage.retries < 0) {
    throw std::invalid_argument("retries in storage_options must not be negative");
  }
  if (storage.proxy && has_control_character(*storage.proxy)) {
    throw std::invalid_argument("proxy in storage_options must not hold a line break");
  }
  Settings settings{.cookies = {or_bad_alloc(curl_share_init()), curl_share_cleanup},
                    .proxies = proxies_for(storage),
                    .retries = storage.retries,
                    .forward_only = !storage.seekable,
                    .tls = tls_for(storage)};
  curl_share_setopt(settings.cookies.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_COOKIE);
  for (const auto& [name, value] : storage.headers) {
    settings.headers.push_back(header_line(name, value));
  }
  return settings;
}

Settings settings_for(const std::string& url, const StorageOptions& storage,
                      const std::string& source) {
  Settings settings = settings_for(storage);
  if (!is_http_url(url)) {
    settings.aim_at(s3_access_for(storage).at(url, source));
    const std::string bundle = variable({"AWS_CA_BUNDLE"});
    if (storage.ca_file.empty() && !bundle.empty()) settings.tls.ca_file = bundle;
  } else if (const std::optional<Url> parsed = Url::parse(url)) {
    settings.url = settings.home = *parsed;
  } else {
    throw MisfitError(source,
                      "it is not a valid URL; check its host and port, and in a password write "
                      "%2F for \"/\", %3F for \"?\" and %23 for \"#\"");
  }
  return settings;
}

}  // namespace surereel::detail::http
