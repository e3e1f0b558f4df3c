#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace surereel::bench {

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

/// One line on stderr, which stays text whatever it quotes.
void complain(std::string_view message);

}  // namespace surereel::bench
