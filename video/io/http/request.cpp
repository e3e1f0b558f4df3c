#include "io/http/request.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <cerrno>
#include <ctime>

#include "io/text.h"

namespace surereel::detail::http {
namespace {

constexpr long kConnectSeconds = 20;
constexpr long kReceiveBytes = 128 << 10;

const char* unless_empty(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

/// The number after one of these marks, in such as "bytes 0-99/1000".
std::optional<std::int64_t> number_after(std::string_view marks, std::string_view text) {
  take_until(text, marks);
  return leading_number<std::int64_t>(text);
}

/// The longest wait among the quotas that are used up. The IETF's draft writes them as in
/// `"api";r=0;t=55, "day";r=9;t=800`, and its earlier ones as `limit=9, remaining=0, reset=55`.
std::int64_t rate_limit_wait(std::string_view header) {
  std::int64_t longest = 0;
  while (!header.empty()) {
    std::int64_t remaining = 0;
    std::int64_t reset = 0;
    for (std::string_view quota = take_until(header, ","); !quota.empty();) {
      std::string_view parameter = take_until(quota, ";");
      const std::string_view name = trimmed(take_until(parameter, "="));
      const std::int64_t value = leading_number<std::int64_t>(parameter).value_or(0);
      if (name == "r") remaining = value;
      if (name == "t" || name == "reset") reset = value;
    }
    if (remaining == 0) longest = std::max(longest, reset);
  }
  return longest;
}

}  // namespace

Request::Request(const Object& object, const Url& url, const std::string& range,
                 CredentialsPtr credentials, const Reuse& reuse, OnBody on_body)
    : object_(object),
      url_(url),
      credentials_(std::move(credentials)),
      on_body_(std::move(on_body)) {
  const Settings& settings = object.settings;
  set(CURLOPT_URL, url.text.c_str());
  set(CURLOPT_PATH_AS_IS, settings.s3 ? 0L : 1L);  // a recent libcurl signs no request with it
  set(CURLOPT_PROTOCOLS_STR, settings.protocols.c_str());
  set(CURLOPT_RANGE, unless_empty(range));
  set(CURLOPT_USERAGENT, "surereel/" SUREREEL_VERSION);
  if (object.inflate) set(CURLOPT_ACCEPT_ENCODING, "");
  set(CURLOPT_ERRORBUFFER, detail_.data());
  set(CURLOPT_WRITEDATA, this);
  set(
      CURLOPT_WRITEFUNCTION, +[](char* data, std::size_t, std::size_t size, void* self) noexcept {
        try {
          return static_cast<Request*>(self)->on_body_({data, size});
        } catch (const std::exception&) {
          return std::size_t{0};
        }
      });
  set(CURLOPT_SHARE, settings.cookies.get());
  set(CURLOPT_COOKIEFILE, "");  // which turns cookies on
  set_connection(reuse);
  set_tls();
  set_credentials();
  set(CURLOPT_HTTPHEADER, headers_.get());
}

void Request::add_header(std::string line) {
  // To libcurl "Name:" means no such header, and "Name;" an empty one.
  const std::size_t colon = line.find(':');
  if (colon != std::string::npos && line.find_first_not_of(' ', colon + 1) == std::string::npos) {
    line.resize(colon);
    line += ';';
  }
  curl_slist* list = or_bad_alloc(curl_slist_append(headers_.get(), line.c_str()));
  if (!headers_) headers_.reset(list);
}

void Request::set_connection(const Reuse& reuse) {
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_QUICK_EXIT, 1L);  // or calling it off would wait for a name server
  set(CURLOPT_BUFFERSIZE, kReceiveBytes);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  if (reuse.unshared) set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  if (reuse.age_limit) {
    // libcurl rounds a connection's age down to seconds, and takes 0 for no limit.
    const long seconds = std::chrono::floor<std::chrono::seconds>(*reuse.age_limit).count() - 1;
    set(seconds > 0 ? CURLOPT_MAXLIFETIME_CONN : CURLOPT_FRESH_CONNECT, std::max(seconds, 1L));
  }
  set(CURLOPT_PROXY, proxy().c_str());
  set(CURLOPT_NOPROXY, object_.settings.proxies.except.c_str());
  set(CURLOPT_OPENSOCKETDATA, &socket_error_);
  set(
      CURLOPT_OPENSOCKETFUNCTION, +[](void* error, curlsocktype, curl_sockaddr* address) {
        const int made =
            socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
        if (made < 0) *static_cast<int*>(error) = errno;
        return made;
      });
}

void Request::set_tls() {
  const Tls& tls = object_.settings.tls;
  for (const CURLoption option : {CURLOPT_SSL_VERIFYPEER, CURLOPT_PROXY_SSL_VERIFYPEER}) {
    set(option, tls.verify ? 1L : 0L);
  }
  for (const CURLoption option : {CURLOPT_SSL_VERIFYHOST, CURLOPT_PROXY_SSL_VERIFYHOST}) {
    set(option, tls.verify ? 2L : 0L);
  }
  if (!tls.ca_file.empty() || !tls.ca_folder.empty()) {
    // With no folder, libcurl parses the file once and not for each connection.
    set(CURLOPT_CAINFO, unless_empty(tls.ca_file));
    set(CURLOPT_CAPATH, unless_empty(tls.ca_folder));
    set(CURLOPT_PROXY_CAINFO, unless_empty(tls.ca_file));
    set(CURLOPT_PROXY_CAPATH, unless_empty(tls.ca_folder));
  }
  set(CURLOPT_SSLCERT, unless_empty(tls.cert_file));
  set(CURLOPT_SSLKEY, unless_empty(tls.key_file));
}

void Request::set_credentials() {
  const Settings& settings = object_.settings;
  const bool at_home = url_.origin == settings.home.origin;
  for (const std::string& line : at_home ? settings.headers : std::vector<std::string>()) {
    std::string_view value = line;
    const std::string name = lower_case(take_until(value, ":"));
    // libcurl joins it to those that the server has set, since a request may have only one.
    if (name == "cookie") set(CURLOPT_COOKIE, std::string(trimmed(value)).c_str());
    if (name != "cookie" && name != "range") add_header(line);
  }
  const Url& login = at_home && !url_.has_login() ? settings.home : url_;
  if (at_home && credentials_) {
    set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:s3", settings.s3->region).c_str());
    set(CURLOPT_USERNAME, credentials_->key.c_str());
    set(CURLOPT_PASSWORD, credentials_->secret.c_str());
    if (!credentials_->token.empty()) add_header("x-amz-security-token: " + credentials_->token);
    // The hash of an empty body. S3 demands it, and libcurl adds it only from 8.0 on.
    add_header(
        "x-amz-content-sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  } else if (login.has_login()) {
    set(CURLOPT_USERNAME, login.user.c_str());
    set(CURLOPT_PASSWORD, login.password.c_str());
    set(CURLOPT_HTTPAUTH, object_.digest ? CURLAUTH_DIGEST : CURLAUTH_BASIC);
  }
}

std::string Request::header(const char* name) const {
  curl_header* found = nullptr;
  const CURLHcode code = curl_easy_header(easy_.get(), name, 0, CURLH_HEADER, -1, &found);
  return code == CURLHE_OK ? found->value : "";
}

std::optional<std::int64_t> Request::content_length() const {
  const auto length = info<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
  return length >= 0 ? std::optional<std::int64_t>(length) : std::nullopt;
}

Version Request::version() const {
  // Sums of offsets must not overflow, and no real object comes near.
  constexpr std::int64_t kLongestObject = std::int64_t{1} << 56;
  auto size = status() == 206 ? number_after("/", header("Content-Range")) : content_length();
  if (size > kLongestObject) size.reset();
  return {size, header("ETag"), header("Last-Modified"), url_.origin + url_.path};
}

std::optional<std::int64_t> Request::offset() const {
  return status() == 206 ? number_after(" =", header("Content-Range")) : 0;
}

std::chrono::seconds Request::retry_after() const {
  std::int64_t seconds = info<curl_off_t>(CURLINFO_RETRY_AFTER);
  if (seconds > 0 || status() != 429) return std::chrono::seconds(seconds);
  seconds = rate_limit_wait(header("RateLimit"));
  if (seconds == 0) seconds = leading_number<std::int64_t>(header("RateLimit-Reset")).value_or(0);
  // Some servers give a date here, in seconds since 1970.
  const std::int64_t now = std::time(nullptr);
  return std::chrono::seconds(seconds > now / 2 ? std::max<std::int64_t>(seconds - now, 0)
                                                : seconds);
}

bool Request::asks_for_digest() const {
  return status() == 401 && (info<long>(CURLINFO_HTTPAUTH_AVAIL) & CURLAUTH_DIGEST) != 0;
}

bool Request::marks_its_end() const {
  return content_length() || info<long>(CURLINFO_HTTP_VERSION) >= CURL_HTTP_VERSION_2_0 ||
         lower_case(header("Transfer-Encoding")).ends_with("chunked");
}

}  // namespace surereel::detail::http
