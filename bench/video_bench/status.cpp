#include "video_bench/status.h"

#include <fmt/core.h>

#include "base/printable.h"
#include "surereel/error.h"

namespace surereel::bench {

Status status_of(const std::exception& error) {
  if (const auto* failure = dynamic_cast<const Failure*>(&error)) return failure->status();
  if (dynamic_cast<const UnsafeBuildError*>(&error) != nullptr) return Status::Refused;
  if (dynamic_cast<const std::invalid_argument*>(&error) != nullptr) return Status::BadCommand;
  return Status::BadFile;
}

void complain(std::string_view message) {
  fmt::print(stderr, "video-bench: {}\n", detail::printable(message));
}

}  // namespace surereel::bench
