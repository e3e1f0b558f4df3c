// What each way for a request to fail means, and what to do about it.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "io/http/request.h"
#include "io/url.h"

namespace surereel::detail::http {
namespace {

/// S3 names its reason, as in <Code>NoSuchKey</Code>. The rest of its body repeats the request.
std::string_view s3_code_in(std::string_view body) {
  constexpr std::string_view kTag = "<Code>";
  const std::size_t tag = body.find(kTag);
  if (tag == std::string_view::npos) return {};
  body.remove_prefix(tag + kTag.size());
  const std::string_view code = body.substr(0, body.find('<'));
  return code.size() <= 64 && percent_encoded(code, "") == code ? code : "";
}

/// The first three are Amazon's. Other stores forget temporary keys once they have expired.
constexpr std::array<std::string_view, 5> kExpiredCodes{
    "ExpiredToken", "TokenRefreshRequired", "InvalidToken", "InvalidTokenId", "InvalidAccessKeyId"};

const char* advice_on_access(const Settings& settings, std::string_view code) {
  if (!settings.s3) return "check the credentials, and that the address has not expired";
  if (code == "RequestTimeTooSkewed") return "set this machine's clock";
  if (code == "ExpiredToken")
    return "give a new token, or as credentials in storage_options a function that gets one";
  if (settings.s3->credentials) return "check the key, the secret and the token";
  return "the request was not signed, since no keys were found; give key and secret, profile or "
         "credentials in storage_options, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
}

}  // namespace

Failure Request::refusal(std::string_view body) const {
  const long number = status();
  const std::string_view code = s3_code_in(body);
  const std::string answer =
      fmt::format("the server answered {}{}{}; ", number, code.empty() ? "" : " ", code);
  if (number == 404 || number == 410) return {answer + "check the address", ENOENT};
  if (number == 407) return {answer + "check the proxy's user and password", EACCES};
  const bool expired = std::ranges::count(kExpiredCodes, code) > 0;
  if (number == 401 || number == 403 || expired) {
    return {answer + advice_on_access(object_.settings, code), EACCES, false, expired};
  }
  // S3 sends RequestTimeout as a 400.
  const bool transient =
      number == 408 || number == 429 || number >= 500 || code == "RequestTimeout";
  return {answer + (transient ? "try again later" : "check the address"), EIO, transient};
}

Failure Request::failure(CURLcode code) const {
  // libcurl quotes a proxy that it cannot parse, and a host that may be half of a password.
  const bool discreet = (proxy() + url_.text).find('@') != std::string::npos;
  const char* detail =
      detail_.front() == '\0' || discreet ? curl_easy_strerror(code) : detail_.data();
  if (const auto tunnel = info<long>(CURLINFO_HTTP_CONNECTCODE); tunnel >= 400 && tunnel < 500) {
    return {fmt::format("the proxy answered {}; check its address, user and password", tunnel),
            EACCES};
  }
  if (socket_error_ == EMFILE || socket_error_ == ENFILE) {
    return {std::generic_category().message(socket_error_) + "; raise `ulimit -n`", socket_error_};
  }
  const auto system_error = static_cast<int>(info<long>(CURLINFO_OS_ERRNO));
  const auto lost = [&](int error_number) {
    return Failure{fmt::format("the connection failed ({}); check the address{} and try again",
                               detail, proxy().empty() ? "" : " and the proxy,"),
                   error_number, true};
  };
  switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
      return {
          fmt::format("the server's certificate is not trusted ({}); to trust a private CA, set "
                      "\"verify\" in storage_options to the path of its certificate, or to "
                      "false to turn the check off",
                      detail),
          EPROTO};
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_SSL_CERTPROBLEM:
      return {fmt::format("a certificate file cannot be used ({})", detail), EINVAL};
    case CURLE_COULDNT_CONNECT:
      return lost(system_error != 0 ? system_error : ECONNREFUSED);
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
      return lost(EHOSTUNREACH);
    case CURLE_OPERATION_TIMEDOUT:
      return lost(ETIMEDOUT);
    case CURLE_GOT_NOTHING:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_SSL_CONNECT_ERROR:
      return lost(ECONNRESET);
    case CURLE_OUT_OF_MEMORY:
    case CURLE_WRITE_ERROR:
      return {"there is no memory left for its bytes", ENOMEM};
    default:
      return {fmt::format("cannot read it ({}); check the address", detail), EIO};
  }
}

}  // namespace surereel::detail::http
