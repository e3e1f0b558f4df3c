#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace surereel::cli {

/// The program's exit status.
enum class Status {
  Ok = 0,
  /// Also a regression, from `compare`.
  BadFile = 1,
  BadCommand = 2,
  Refused = 3,
  /// `git bisect run` skips such a commit.
  NothingToCompare = 125,
};

class Failure : public std::runtime_error {
 public:
  Failure(Status status, const std::string& message) : runtime_error(message), status_(status) {}

  [[nodiscard]] Status status() const noexcept { return status_; }

 private:
  Status status_;
};

[[nodiscard]] Status status_of(const std::exception& error);

/// What `complain` calls the program. The text must last.
void set_program_name(std::string_view name);
/// One line on stderr, which stays text whatever it quotes.
void complain(std::string_view message);
/// Likewise, and it names the file if the error does not.
std::string complain_of(const std::exception& error, const std::string& file);

/// On stdout at once, so that results and complaints keep their order in a log.
void print_now(std::string_view text);

}  // namespace surereel::cli
