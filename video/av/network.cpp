#include "av/network.h"

#include <cerrno>

#include "av/handles.h"
#include "os/descriptor.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

int error_number_of(int status) {
  if (status == AVERROR_HTTP_NOT_FOUND) return ENOENT;
  if (status == AVERROR_HTTP_UNAUTHORIZED || status == AVERROR_HTTP_FORBIDDEN) return EACCES;
  // FFmpeg's own codes are four letters, far outside the range of errno.
  constexpr int kLargestErrno = 4095;
  return -status > kLargestErrno ? EIO : -status;
}

}  // namespace

void throw_network_error(const std::string& source, int status, const std::string& what) {
  if (status == AVERROR_PROTOCOL_NOT_FOUND) {
    throw UnsupportedError(source, "the loaded FFmpeg has no such protocol; pass a file object");
  }
  if (status == AVERROR(EMFILE) || status == AVERROR(ENFILE)) {
    detail::throw_system_error(source, -status);
  }
  throw ReadError(
      source,
      "cannot read " + what + ": " + error_text(status) + "; check the address and try again",
      error_number_of(status));
}

}  // namespace surereel::av
