#include "io/http/request.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <cerrno>

#include "io/http/cookies.h"
#include "io/url.h"

namespace surereel::detail::http {
namespace {

/// A connection that gives nothing for this long is taken to be lost.
constexpr long kSilentSeconds = 60;
constexpr long kConnectSeconds = 20;
constexpr long kReceiveBytes = 128 << 10;

const char* unless_empty(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

}  // namespace

Request::Request(Object& object, const std::string& url, const std::string& range, OnBody on_body)
    : object_(object), on_body_(std::move(on_body)) {
  const Settings& settings = object.settings;
  set(CURLOPT_URL, UrlParts(url).for_request().c_str());
  set(CURLOPT_PATH_AS_IS, settings.s3 ? 0L : 1L);  // a recent libcurl signs no request with it
  set(CURLOPT_PROTOCOLS_STR, settings.protocols.c_str());
  set(CURLOPT_RANGE, unless_empty(range));
  set(CURLOPT_USERAGENT, unless_empty(settings.user_agent));
  set(CURLOPT_REFERER, unless_empty(settings.referer));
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
  set_connection();

  if (!object.jar) {
    object.jar.reset(or_bad_alloc(curl_share_init()));
    curl_share_setopt(object.jar.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_COOKIE);
  }
  set(CURLOPT_SHARE, object.jar.get());
  set(CURLOPT_COOKIEFILE, "");  // which turns the jar on
  const bool at_home = UrlParts(url).origin() == UrlParts(settings.url).origin();
  set(CURLOPT_COOKIE, unless_empty(cookies_for(url, at_home, settings.cookies)));
  if (at_home) set_credentials();
  // A weak tag matches nothing. The answer's own is checked either way.
  if (object.version && object.version->etag.starts_with('"') && url == object.target) {
    add_header("If-Match: " + object.version->etag);
  }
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

void Request::set_connection() {
  const Settings& settings = object_.settings;
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_QUICK_EXIT, 1L);  // or calling it off would wait for a name server
  set(CURLOPT_BUFFERSIZE, kReceiveBytes);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  if (object_.version && !settings.forward_only) {  // a live stream may pause for any time
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, kSilentSeconds);
  }
  set(CURLOPT_PROXY, settings.proxy.c_str());
  set(CURLOPT_NOPROXY, settings.no_proxy.c_str());
  set(CURLOPT_OPENSOCKETDATA, &socket_error_);
  set(
      CURLOPT_OPENSOCKETFUNCTION, +[](void* error, curlsocktype, curl_sockaddr* address) {
        const int made =
            socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
        if (made < 0) *static_cast<int*>(error) = errno;
        return made;
      });

  const Tls& tls = settings.tls;
  set(CURLOPT_SSL_VERIFYPEER, tls.verify ? 1L : 0L);
  set(CURLOPT_SSL_VERIFYHOST, tls.verify ? 2L : 0L);
  if (!tls.ca_file.empty() || !tls.ca_folder.empty()) {
    // With no folder, libcurl parses the file once and not for each connection.
    set(CURLOPT_CAINFO, unless_empty(tls.ca_file));
    set(CURLOPT_CAPATH, unless_empty(tls.ca_folder));
  }
  set(CURLOPT_SSLCERT, unless_empty(tls.cert_file));
  set(CURLOPT_SSLKEY, unless_empty(tls.key_file));
}

void Request::set_credentials() {
  const Settings& settings = object_.settings;
  for (const std::string& line : settings.headers) {
    if (!lower_case(line).starts_with("range:")) add_header(line);
  }
  if (settings.s3 && !settings.s3->key.empty()) {
    set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:s3", settings.s3->region).c_str());
    set(CURLOPT_USERNAME, settings.s3->key.c_str());
    set(CURLOPT_PASSWORD, settings.s3->secret.c_str());
    // The hash of an empty body. S3 demands it, and libcurl adds it only from 8.0 on.
    add_header(
        "x-amz-content-sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  } else if (const std::string_view login = UrlParts(settings.url).credentials; !login.empty()) {
    const std::size_t colon = std::min(login.find(':'), login.size());
    set(CURLOPT_USERNAME, percent_decoded(login.substr(0, colon)).c_str());
    set(CURLOPT_PASSWORD, percent_decoded(login.substr(std::min(colon + 1, login.size()))).c_str());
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

std::string Request::location() const {
  const char* url = info<char*>(CURLINFO_REDIRECT_URL);
  return url != nullptr ? url : "";
}

bool Request::asks_for_digest() const {
  return status() == 401 && (info<long>(CURLINFO_HTTPAUTH_AVAIL) & CURLAUTH_DIGEST) != 0;
}

bool Request::marks_its_end() const {
  return content_length() || info<long>(CURLINFO_HTTP_VERSION) >= CURL_HTTP_VERSION_2_0 ||
         lower_case(header("Transfer-Encoding")).ends_with("chunked");
}

}  // namespace surereel::detail::http
