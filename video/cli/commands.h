#pragma once

#include "cli/program.h"
#include "surereel/source.h"

namespace surereel::cli {

[[nodiscard]] Command audit_command();
[[nodiscard]] Command info_command();
[[nodiscard]] Command prepare_command();
[[nodiscard]] Command cut_command();
[[nodiscard]] Command sheet_command();
[[nodiscard]] Command doctor_command();

[[nodiscard]] Program surereel_program();

/// A path, a URL, or "-" for standard input.
[[nodiscard]] Source source_of(const std::string& argument);
/// Throws std::invalid_argument for what is wrong whatever the file.
void check_options(const Options& options);
[[nodiscard]] Flag jobs_flag(int& jobs);

}  // namespace surereel::cli
