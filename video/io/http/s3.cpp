#include "io/http/s3.h"

#include <fmt/core.h>

#include <stdexcept>

#include "base/printable.h"
#include "io/http/aws_profile.h"
#include "io/http/settings.h"
#include "surereel/error.h"

namespace surereel::detail::http {
namespace {

std::string first_given(std::initializer_list<std::string> texts) {
  for (const std::string& text : texts) {
    if (!text.empty()) return text;
  }
  return {};
}

bool has_keys(const Credentials& credentials) {
  return !credentials.key.empty() || !credentials.secret.empty();
}

}  // namespace

bool is_region(std::string_view text) {
  return !text.empty() && percent_encoded(text, "-_") == text;
}

Url S3Access::url() const {
  // The signature covers the path, so it is escaped just as the server will escape it.
  const std::string path = percent_encoded(object, "-._~/") + query;
  const std::string host =
      fmt::format("s3.{}.amazonaws.com{}", region, region.starts_with("cn-") ? ".cn" : "");
  // Amazon's certificate covers one label, so no name with a dot in it.
  const bool is_label = percent_encoded(bucket, "-") == lower_case(bucket);
  const std::optional<Url> parsed =
      Url::parse(!endpoint.empty() ? fmt::format("{}/{}/{}", endpoint, bucket, path)
                 : is_label        ? fmt::format("https://{}.{}/{}", bucket, host, path)
                                   : fmt::format("https://{}/{}/{}", host, bucket, path));
  if (!parsed) throw std::invalid_argument("endpoint_url must be an http:// or https:// URL");
  return *parsed;
}

S3Access S3Access::at(std::string_view address, const std::string& source) const {
  address.remove_prefix(address.find("://") + 3);
  S3Access s3 = *this;
  s3.bucket = address.substr(0, address.find('/'));
  s3.object = address.substr(std::min(s3.bucket.size() + 1, address.size()));
  if (s3.bucket.empty() || s3.object.empty() || percent_encoded(s3.bucket, "-._") != s3.bucket) {
    throw MisfitError(source, "an S3 address must be s3://bucket/key");
  }
  // libcurl would resolve them, and so ask for another object.
  const std::string parts = fmt::format("/{}/", address);
  if (parts.find("/./") != std::string::npos || parts.find("/../") != std::string::npos) {
    throw MisfitError(source, R"(an S3 key must not have "." or ".." as a part)");
  }
  return s3;
}

S3Access s3_access_for(const StorageOptions& storage) {
  // All three come from one place, since a token goes only with its own key.
  Credentials keys{storage.key, storage.secret, storage.token};
  const bool named = !storage.profile.empty();
  if (!has_keys(keys) && !named) {
    keys = {variable({"AWS_ACCESS_KEY_ID"}), variable({"AWS_SECRET_ACCESS_KEY"}),
            first_given({storage.token, variable({"AWS_SESSION_TOKEN"})})};
  }
  const bool needs_keys = !storage.anon && !storage.credentials && !has_keys(keys);
  const AwsFiles files = AwsFiles::of_the_environment();
  const std::string name = first_given({storage.profile, variable({"AWS_PROFILE"}), "default"});
  const std::optional<AwsProfile> found = named || needs_keys ? files.profile(name) : std::nullopt;
  if (named && !found) {
    throw std::invalid_argument(
        printable(fmt::format(R"(there is no profile "{}" in {} or {})", name,
                              files.credentials.string(), files.config.string())));
  }
  const AwsProfile profile = found.value_or(AwsProfile{});
  const auto choose = [&](const std::string& option, const std::string& from_profile,
                          std::initializer_list<const char*> names) {
    return first_given({option, named ? from_profile : "", variable(names), from_profile});
  };

  S3Access s3{
      .region = choose(storage.region, profile.region, {"AWS_REGION", "AWS_DEFAULT_REGION"}),
      .endpoint = choose(storage.endpoint_url, profile.endpoint_url,
                         {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"})};
  if (s3.region.empty()) s3.region = "us-east-1";
  if (!is_region(s3.region)) throw std::invalid_argument("region must be such as eu-west-1");
  while (s3.endpoint.size() > 1 && s3.endpoint.ends_with('/')) s3.endpoint.pop_back();

  if (storage.anon) return s3;
  if (storage.credentials) {
    s3.credentials = storage.credentials;
  } else if (has_keys(keys)) {
    s3.credentials = [keys] { return keys; };
  } else if (has_keys(profile.keys)) {
    // Tools that hand out temporary keys write the next ones to the same file.
    s3.credentials = [=] { return files.profile(name).value_or(profile).keys; };
  } else if (named) {
    throw std::invalid_argument(printable(
        fmt::format(R"(the profile "{}" holds no keys; for a role or single sign-on, give )"
                    "credentials in storage_options",
                    name)));
  }
  return s3;
}

}  // namespace surereel::detail::http
