#include "surereel/source.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "io/source_reader.h"
#include "io/url.h"
#include "os/descriptor.h"

namespace surereel {
namespace {

bool starts_with_scheme(std::string_view text) { return !detail::scheme_of(text).empty(); }

/// A URL becomes a path by a space before it, or by passing through `pathlib`.
std::string name_of_path(const std::string& path) {
  const bool has_login = path.find(":/") < path.find('/') && path.find('@') != std::string::npos;
  return has_login ? detail::without_secrets(path) : path;
}

std::string start_of_data_uri(const std::string& uri) {
  constexpr std::size_t kQuoted = 40;
  return uri.substr(0, std::min(uri.find('?'), kQuoted)) + "...";
}

/// What follows "file://", as `pathlib.Path.as_uri` and browsers write it.
std::string path_in_file_url(std::string_view rest) {
  constexpr std::string_view kOwnHost = "localhost/";
  if (rest.starts_with(kOwnHost)) rest.remove_prefix(kOwnHost.size() - 1);
  return detail::percent_decoded(rest);
}

/// C would stop reading at it, and so open something else.
void refuse_nul(std::string_view text) {
  if (text.find('\0') == std::string_view::npos) return;
  throw std::invalid_argument("a source's name must not hold a NUL character");
}

}  // namespace

Source::Source(Origin origin, std::string name)
    : origin_(std::move(origin)), name_(std::move(name)) {
  refuse_nul(name_);
}

Source::Source(std::filesystem::path path) : Source(Origin(path), name_of_path(path)) {}

Source Source::url(std::string text) {
  const bool is_data = detail::is_data_uri(text);
  if (!is_data && !starts_with_scheme(text))
    throw std::invalid_argument("a URL must start with scheme://");
  refuse_nul(text);
  constexpr std::string_view kFileScheme = "file://";
  if (text.starts_with(kFileScheme)) return {path_in_file_url(text.substr(kFileScheme.size()))};
  std::string name = is_data ? start_of_data_uri(text) : detail::without_secrets(text);
  return {Url{std::move(text)}, std::move(name)};
}

Source Source::pipe(int descriptor) {
  const std::string name = "<pipe>";
  detail::Descriptor copy = detail::own_descriptor(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), name);
  // Waiting for it to become readable would never end.
  if ((fcntl(*copy, F_GETFL) & O_ACCMODE) == O_WRONLY) {
    throw std::invalid_argument("the descriptor is open only for writing; pass the reading end");
  }
  return {Pipe{std::move(copy)}, name};
}

Source Source::bytes(std::span<const std::byte> data, std::shared_ptr<const void> owner) {
  return {Bytes{data, std::move(owner)}, "<bytes>"};
}

Source Source::reader(ReadFunctions functions, std::string name) {
  if (!functions.read || (functions.seek && !functions.size)) {
    throw std::invalid_argument("a reader needs `read`, and `size` if it has `seek`");
  }
  auto shared = std::make_shared<Reader>();
  shared->functions = std::move(functions);
  return {std::move(shared), std::move(name)};
}

Source Source::byte_range(Source whole, std::int64_t offset, std::int64_t size) {
  if (std::holds_alternative<Images>(whole.origin_)) {
    throw std::invalid_argument(whole.name_ + " is many files, and has no range of bytes");
  }
  const Range room = whole.range_.value_or(Range{0, INT64_MAX});
  if (offset < 0 || size < 0 || size > room.size - offset) {
    throw std::invalid_argument(
        fmt::format("{} has no range of {} bytes at offset {}", whole.name_, size, offset));
  }
  whole.range_ = {room.offset + offset, size};
  const bool to_the_end = room.offset + offset + size == INT64_MAX;
  whole.name_ += fmt::format("[{}:{}]", offset, to_the_end ? "" : std::to_string(offset + size));
  return whole;
}

Source Source::parse(const std::string& text) {
  return detail::is_data_uri(text) || starts_with_scheme(text) ? url(text) : Source(text);
}

}  // namespace surereel
