#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "surereel/options.h"

namespace surereel::detail::http {

struct AwsProfile {
  Credentials keys;
  std::string region;
  std::string endpoint_url;
};

/// The two files that AWS's tools share.
struct AwsFiles {
  [[nodiscard]] static AwsFiles of_the_environment();
  /// Empty if neither has it. Where both give a setting, the first wins.
  [[nodiscard]] std::optional<AwsProfile> profile(const std::string& name) const;

  std::filesystem::path credentials;
  std::filesystem::path config;
};

}  // namespace surereel::detail::http
