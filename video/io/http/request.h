#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "io/http/credentials.h"
#include "io/http/object.h"

namespace surereel::detail::http {

/// Why a request came to nothing.
struct Failure {
  std::string cause;
  int error_number = 0;
  /// Whether asking again may mend it.
  bool transient = false;
  /// Whether newer credentials may.
  bool expired = false;
};

/// Which of the open connections a request may use.
struct Reuse {
  /// None that is as old as this.
  std::optional<Clock::duration> age_limit{};
  /// None that other requests are using, which only HTTP/2 would allow.
  bool unshared = false;
};

/// One GET and its answer. It follows no redirect.
class Request {
 public:
  /// Returns how much it took, or CURL_WRITEFUNC_PAUSE. Less than all ends the request.
  using OnBody = std::function<std::size_t(std::string_view)>;

  /// `range` is such as "0-99", or empty. The object and the URL must outlive it.
  Request(const Object& object, const Url& url, const std::string& range,
          CredentialsPtr credentials, const Reuse& reuse, OnBody on_body);
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  ~Request() = default;

  [[nodiscard]] CURL* handle() const { return easy_.get(); }

  [[nodiscard]] long status() const { return info<long>(CURLINFO_RESPONSE_CODE); }
  /// Empty if the answer has none.
  [[nodiscard]] std::string header(const char* name) const;
  [[nodiscard]] std::optional<std::int64_t> content_length() const;
  /// For a 200 or a 206: what it is of, and where in that its body starts.
  [[nodiscard]] Version version() const;
  [[nodiscard]] std::optional<std::int64_t> offset() const;
  /// How long the server asks to be left alone.
  [[nodiscard]] std::chrono::seconds retry_after() const;
  [[nodiscard]] bool asks_for_digest() const;
  /// Whether the end of the body can be told from a lost connection.
  [[nodiscard]] bool marks_its_end() const;

  /// For a request that libcurl ended with this code.
  [[nodiscard]] Failure failure(CURLcode code) const;
  /// For one that the server turned down, with a body that starts so.
  [[nodiscard]] Failure refusal(std::string_view body) const;

 private:
  template <class Value>
  [[nodiscard]] Value info(CURLINFO what) const {
    Value value{};
    curl_easy_getinfo(easy_.get(), what, &value);
    return value;
  }
  void set(CURLoption option, auto value) { curl_easy_setopt(easy_.get(), option, value); }
  void add_header(std::string line);
  void set_connection(const Reuse& reuse);
  void set_tls();
  void set_credentials();
  [[nodiscard]] const std::string& proxy() const {
    return url_.is_https() ? object_.settings.proxies.https : object_.settings.proxies.http;
  }

  const Object& object_;
  const Url& url_;
  CredentialsPtr credentials_;
  OnBody on_body_;
  int socket_error_ = 0;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  TextList headers_;
  EasyHandle easy_{or_bad_alloc(curl_easy_init())};
};

}  // namespace surereel::detail::http
