#include "surereel/error.h"

#include <cerrno>

#include <cstdio>

#include "base/printable.h"
#include "surereel/options.h"

namespace surereel {

void print_warning(const Warning& warning) {
  std::fputs(("surereel: warning: " + warning.message + '\n').c_str(), stderr);
}

Error::Error(ErrorCode code, std::string source, const std::string& cause)
    : std::runtime_error(detail::printable(source.empty() ? cause : source + ": " + cause)),
      code_(code),
      source_(std::move(source)) {}

ReadError::ReadError(std::string source, const std::string& cause, int error_number)
    : Error(error_number == ENOENT ? ErrorCode::NotFound : ErrorCode::Read, std::move(source),
            cause),
      error_number_(error_number) {}

MisfitError::MisfitError(const std::string& source, const std::string& cause)
    : std::invalid_argument(detail::printable(source + ": " + cause)),
      source_(source),
      cause_(cause) {}

}  // namespace surereel
