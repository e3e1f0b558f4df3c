// What each way for a request to fail means, and what to do about it.

#include <fmt/core.h>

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

const char* advice_on_access(const Settings& settings) {
  if (!settings.s3) return "check the credentials, and that the address has not expired";
  if (!settings.s3->key.empty()) return "check the key, the secret and the token";
  return "the request was not signed, so give key and secret in storage_options, or set "
         "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
}

}  // namespace

Failure Request::refusal(std::string_view body) const {
  const long number = status();
  const std::string_view code = s3_code_in(body);
  const std::string answer =
      fmt::format("the server answered {}{}{}; ", number, code.empty() ? "" : " ", code);
  if (number == 404 || number == 410) return {answer + "check the address", ENOENT};
  if (number == 401 || number == 403 || number == 407 || code.ends_with("Token")) {
    return {answer + advice_on_access(object_.settings), EACCES};
  }
  const bool passing = number == 408 || number == 429 || number >= 500;
  return {answer + (passing ? "try again later" : "check the address"), EIO, passing};
}

Failure Request::failure(CURLcode code) const {
  const char* detail = detail_.front() != '\0' ? detail_.data() : curl_easy_strerror(code);
  if (socket_error_ == EMFILE || socket_error_ == ENFILE) {
    return {std::generic_category().message(socket_error_) + "; raise `ulimit -n`", socket_error_};
  }
  const auto system_error = static_cast<int>(info<long>(CURLINFO_OS_ERRNO));
  const auto lost = [&](int error_number) {
    return Failure{
        fmt::format("the connection failed ({}); check the address and try again", detail),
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
