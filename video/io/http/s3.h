#pragma once

#include <string>
#include <string_view>

#include "io/url.h"
#include "surereel/options.h"

namespace surereel::detail::http {

struct S3Access {
  std::string bucket;
  std::string object;
  /// Empty, or "?" and what is asked of the bucket.
  std::string query;
  std::string region;
  /// Empty for Amazon's.
  std::string endpoint;
  /// Empty if requests go unsigned.
  CredentialsFunction credentials;

  /// The same access to "s3://bucket/key". Throws MisfitError about `source` if no request can
  /// name that.
  [[nodiscard]] S3Access at(std::string_view address, const std::string& source) const;
  [[nodiscard]] Url url() const;
};

/// With no bucket yet. It looks at the options, the variables and AWS's shared files, and asks no
/// server.
[[nodiscard]] S3Access s3_access_for(const StorageOptions& storage);
[[nodiscard]] bool is_region(std::string_view text);

}  // namespace surereel::detail::http
