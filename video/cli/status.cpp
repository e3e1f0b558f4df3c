#include "cli/status.h"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

#include "base/printable.h"
#include "surereel/error.h"

namespace surereel::cli {
namespace {

std::string_view program_name;

}  // namespace

Status status_of(const std::exception& error) {
  if (const auto* failure = dynamic_cast<const Failure*>(&error)) return failure->status();
  if (dynamic_cast<const UnsafeBuildError*>(&error) != nullptr) return Status::Refused;
  if (dynamic_cast<const std::invalid_argument*>(&error) != nullptr) return Status::BadCommand;
  return Status::BadFile;
}

void set_program_name(std::string_view name) { program_name = name; }

void complain(std::string_view message) {
  fmt::print(stderr, "{}: {}\n", program_name, detail::printable(message));
}

std::string complain_of(const std::exception& error, const std::string& file) {
  std::string message = error.what();
  if (!message.starts_with(detail::printable(file))) message = file + ": " + message;
  complain(message);
  return message;
}

void print_now(std::string_view text) {
  fmt::print("{}", text);
  if (std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the results");
  }
}

}  // namespace surereel::cli
