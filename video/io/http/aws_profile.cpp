#include "io/http/aws_profile.h"

#include <fstream>
#include <map>
#include <sstream>

#include "io/http/settings.h"
#include "io/text.h"

namespace surereel::detail::http {
namespace {

namespace fs = std::filesystem;
using Section = std::map<std::string, std::string>;

fs::path shared_file(const char* name, const char* usual) {
  std::string path = variable({name});
  if (path.empty()) path = usual;
  if (path.starts_with("~/")) path.replace(0, 1, variable({"HOME"}));
  std::error_code ignored;
  return fs::absolute(path, ignored);
}

/// The config file writes "[profile work]" where the other writes "[work]".
std::string_view profile_named_by(std::string_view heading, bool in_config) {
  constexpr std::string_view kPrefix = "profile ";
  heading = trimmed(heading.substr(1, heading.find(']') - 1));
  if (!in_config || heading == "default") return heading;
  if (!heading.starts_with(kPrefix)) return {};
  heading = trimmed(heading.substr(kPrefix.size()));
  const bool quoted = heading.size() > 2 && (heading.front() == '"' || heading.front() == '\'');
  return quoted ? heading.substr(1, heading.size() - 2) : heading;
}

std::optional<Section> read_section(const fs::path& path, std::string_view name, bool in_config) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  std::optional<Section> section;
  bool inside = false;
  std::size_t depth = SIZE_MAX;
  for (std::string_view text = without_byte_order_mark(contents.view()); !text.empty();) {
    const std::string_view whole = take_until(text, "\r\n");
    std::string_view line = trimmed(whole);
    if (line.empty() || line.front() == '#' || line.front() == ';') continue;
    if (line.front() == '[') {
      inside = profile_named_by(line, in_config) == name;
      if (inside && !section) section.emplace();
      depth = SIZE_MAX;
      continue;
    }
    // What is indented under a setting is part of it, as a service's own settings are.
    const std::size_t indent = whole.find_first_not_of(" \t");
    if (!inside || indent > depth) continue;
    depth = indent;
    const std::string key = lower_case(trimmed(take_until(line, "=:")));
    // No value that is wanted here has a space in it, and a comment may follow one.
    line = trimmed(line);
    (*section)[key] = take_until(line, " \t");
  }
  return section;
}

}  // namespace

AwsFiles AwsFiles::of_the_environment() {
  return {shared_file("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"),
          shared_file("AWS_CONFIG_FILE", "~/.aws/config")};
}

std::optional<AwsProfile> AwsFiles::profile(const std::string& name) const {
  std::optional<AwsProfile> found;
  for (auto section : {read_section(config, name, true), read_section(credentials, name, false)}) {
    if (!section) continue;
    AwsProfile& merged = found ? *found : found.emplace();
    Section& values = *section;
    if (values.contains("region")) merged.region = values["region"];
    if (values.contains("endpoint_url")) merged.endpoint_url = values["endpoint_url"];
    if (!values.contains("aws_access_key_id")) continue;
    const char* token =
        values.contains("aws_session_token") ? "aws_session_token" : "aws_security_token";
    merged.keys = {values["aws_access_key_id"], values["aws_secret_access_key"], values[token]};
  }
  return found;
}

}  // namespace surereel::detail::http
