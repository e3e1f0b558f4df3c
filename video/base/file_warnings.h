#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "base/call.h"

namespace surereel::detail {

/// Applies `on_damage`, and gives each of a file's warnings once.
class FileWarnings {
 public:
  explicit FileWarnings(const Options& options) : options_(options) {}

  /// For each picture that is delivered.
  void review(std::int64_t index, bool damaged, Call& call);
  /// These warn, or throw DamageError. With no time, the audio's damage runs to its end.
  void report_damage(const std::string& what, Call& call);
  void report_audio_damage(std::optional<double> seconds, Call& call);

 private:
  void apply_on_damage(const std::string& what, const char* consequence, Call& call);

  const Options& options_;
  std::atomic<bool> warned_of_damage_ = false;
};

}  // namespace surereel::detail
