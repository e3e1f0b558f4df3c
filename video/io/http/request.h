#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "io/http/object.h"

namespace surereel::detail::http {

/// Why a request came to nothing.
struct Failure {
  std::string cause;
  int error_number = 0;
  /// Whether asking again may mend it.
  bool passing = false;
};

/// One GET and its answer. It follows no redirect.
class Request {
 public:
  /// Returns how much it took, or CURL_WRITEFUNC_PAUSE. Less than all ends the request.
  using OnBody = std::function<std::size_t(std::string_view)>;

  /// `range` is such as "0-99", or empty. The object must outlive it.
  Request(Object& object, const std::string& url, const std::string& range, OnBody on_body);
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  ~Request() = default;

  [[nodiscard]] CURL* handle() const { return easy_.get(); }

  [[nodiscard]] long status() const { return info<long>(CURLINFO_RESPONSE_CODE); }
  /// Empty if the answer has none.
  [[nodiscard]] std::string header(const char* name) const;
  [[nodiscard]] std::optional<std::int64_t> content_length() const;
  /// Where a redirect leads, or empty.
  [[nodiscard]] std::string location() const;
  [[nodiscard]] std::int64_t retry_after() const { return info<curl_off_t>(CURLINFO_RETRY_AFTER); }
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
  void set_connection();
  void set_credentials();

  Object& object_;
  OnBody on_body_;
  int socket_error_ = 0;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  TextList headers_;
  EasyHandle easy_{or_bad_alloc(curl_easy_init())};
};

}  // namespace surereel::detail::http
