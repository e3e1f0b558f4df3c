#pragma once

#include <stdexcept>
#include <string>

#include "surereel/export.h"

namespace surereel {

/// The numbers are stable, so they may be stored.
enum class ErrorCode {
  Format = 1,
  Unsupported = 2,
  Damage = 3,
  Limit = 4,
  Read = 5,
  Timeout = 6,
  Cancelled = 7,
  NotFound = 8,
};

/// Trouble with one file. `what()` reads "source: cause".
class SUREREEL_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, std::string source, const std::string& cause);

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }
  [[nodiscard]] const std::string& source() const noexcept { return source_; }

 private:
  ErrorCode code_;
  std::string source_;
};

template <ErrorCode Code>
class SUREREEL_API ErrorOf : public Error {
 public:
  ErrorOf(std::string source, const std::string& cause) : Error(Code, std::move(source), cause) {}
};

/// Not a video, or it lacks the stream asked for.
using FormatError = ErrorOf<ErrorCode::Format>;
/// The loaded FFmpeg has no such codec, or the source cannot do what was asked.
using UnsupportedError = ErrorOf<ErrorCode::Unsupported>;
/// A picture is lost, or is damaged under `OnDamage::Raise`.
using DamageError = ErrorOf<ErrorCode::Damage>;
using LimitError = ErrorOf<ErrorCode::Limit>;
/// Worth a retry.
using TimeoutError = ErrorOf<ErrorCode::Timeout>;
/// A stop was requested, or the reader was closed.
using CancelledError = ErrorOf<ErrorCode::Cancelled>;

/// The bytes could not be read or written. A missing file has the code `NotFound`; the rest are
/// worth a retry.
class SUREREEL_API ReadError : public Error {
 public:
  ReadError(std::string source, const std::string& cause, int error_number);

  /// The `errno` value behind it.
  [[nodiscard]] int error_number() const noexcept { return error_number_; }

 private:
  int error_number_;
};

/// Picture options that are valid, but not for this video: a crop larger than its picture, say.
/// `what()` reads "source: cause".
class SUREREEL_API MisfitError : public std::invalid_argument {
 public:
  MisfitError(const std::string& source, const std::string& cause);

  [[nodiscard]] const std::string& source() const noexcept { return source_; }
  [[nodiscard]] const std::string& cause() const noexcept { return cause_; }

 private:
  std::string source_;
  std::string cause_;
};

/// The loaded FFmpeg is known to crash. Not an `Error`, so that a loop which skips bad files does
/// not swallow it.
class SUREREEL_API UnsafeBuildError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace surereel
