#include <fmt/core.h>

#include <stdexcept>

#include "io/http/settings.h"
#include "io/url.h"

namespace surereel::detail::http {

bool is_region(std::string_view text) {
  return !text.empty() && percent_encoded(text, "-_") == text;
}

std::string S3Access::url() const {
  // The signature covers the path, so it is escaped just as the server will escape it.
  const std::string path = percent_encoded(object, "-._~/") + query;
  if (!endpoint.empty()) return fmt::format("{}/{}/{}", endpoint, bucket, path);
  const std::string host =
      fmt::format("s3.{}.amazonaws.com{}", region, region.starts_with("cn-") ? ".cn" : "");
  // Amazon's certificate covers one label, so no name with a dot in it.
  const bool is_label = percent_encoded(bucket, "-") == lower_case(bucket);
  return is_label ? fmt::format("https://{}.{}/{}", bucket, host, path)
                  : fmt::format("https://{}/{}/{}", host, bucket, path);
}

S3Access s3_access_for(const std::string& url, const StorageOptions& storage) {
  const auto or_else = [](const std::string& given, std::initializer_list<const char*> names) {
    return given.empty() ? variable(names) : given;
  };
  const std::string name = url.substr(url.find("://") + 3);
  S3Access s3{.bucket = name.substr(0, name.find('/'))};
  if (s3.bucket.size() < name.size()) s3.object = name.substr(s3.bucket.size() + 1);
  if (s3.bucket.empty() || s3.object.empty() || percent_encoded(s3.bucket, "-._") != s3.bucket) {
    throw std::invalid_argument("an S3 address must be s3://bucket/key");
  }
  // libcurl would resolve them, and so ask for another object.
  const std::string parts = '/' + s3.object + '/';
  if (parts.find("/./") != std::string::npos || parts.find("/../") != std::string::npos) {
    throw std::invalid_argument(R"(an S3 key must not have "." or ".." as a part)");
  }

  s3.region = or_else(storage.region, {"AWS_REGION", "AWS_DEFAULT_REGION"});
  if (s3.region.empty()) s3.region = "us-east-1";
  if (!is_region(s3.region)) throw std::invalid_argument("region must be such as eu-west-1");
  s3.endpoint = or_else(storage.endpoint_url, {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  if (!s3.endpoint.empty() && !is_http_url(s3.endpoint)) {
    throw std::invalid_argument("endpoint_url must start with http:// or https://");
  }
  while (s3.endpoint.ends_with('/')) s3.endpoint.pop_back();

  if (storage.anon) return s3;
  // All three come from one place, since a token goes only with its own key.
  const bool given = !storage.key.empty() || !storage.secret.empty();
  s3.key = given ? storage.key : variable({"AWS_ACCESS_KEY_ID"});
  s3.secret = given ? storage.secret : variable({"AWS_SECRET_ACCESS_KEY"});
  if (s3.key.empty() != s3.secret.empty()) {
    throw std::invalid_argument("S3 needs both a key and its secret, or anon");
  }
  if (s3.key.empty()) return s3;
  s3.token = given ? storage.token : or_else(storage.token, {"AWS_SESSION_TOKEN"});
  return s3;
}

}  // namespace surereel::detail::http
