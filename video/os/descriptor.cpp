#include "os/descriptor.h"

#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "surereel/error.h"

namespace surereel::detail {
namespace {

const char* advice_for(int error_number) {
  switch (error_number) {
    case EMFILE:
    case ENFILE:
      return "; each open video holds one descriptor, so close some or raise `ulimit -n`";
    case ENOENT:
      return "; check the path";
    case EISDIR:
      return "; name a video file inside it";
    case EACCES:
      return "; check its permissions";
    default:
      return "";
  }
}

}  // namespace

void throw_system_error(const std::string& source, int error_number) {
  throw ReadError(source, std::generic_category().message(error_number) + advice_for(error_number),
                  error_number);
}

Descriptor own_descriptor(int result, const std::string& source) {
  if (result < 0) throw_system_error(source, errno);
  return {new int(result), [](const int* descriptor) {
            ::close(*descriptor);
            delete descriptor;
          }};
}

}  // namespace surereel::detail
