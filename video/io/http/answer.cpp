#include "io/http/answer.h"

#include <charconv>

#include "io/url.h"

namespace surereel::detail::http {
namespace {

/// The number after one of these marks, in such as "bytes 0-99/1000".
std::optional<std::int64_t> number_after(std::string_view marks, std::string_view text) {
  const std::size_t mark = text.find_first_of(marks);
  std::int64_t number = -1;
  if (mark != std::string_view::npos) {
    std::from_chars(text.data() + mark + 1, text.data() + text.size(), number);
  }
  return number >= 0 ? std::optional(number) : std::nullopt;
}

/// A cache may weaken a tag, or leave a header out.
bool differ(const Version& pinned, const Version& now) {
  const auto bare = [](std::string_view tag) { return tag.substr(tag.starts_with("W/") ? 2 : 0); };
  if (pinned.size && now.size && pinned.size != now.size) return true;
  if (!pinned.etag.empty() && !now.etag.empty()) return bare(pinned.etag) != bare(now.etag);
  return !pinned.last_modified.empty() && !now.last_modified.empty() &&
         pinned.last_modified != now.last_modified;
}

}  // namespace

Worth appraise(const Request& answer, std::int64_t offset, std::int64_t end, Object& object) {
  const bool partial = answer.status() == 206;
  const std::string range = answer.header("Content-Range");
  const Version version{partial ? number_after("/", range) : answer.content_length(),
                        answer.header("ETag"), answer.header("Last-Modified")};
  if (object.version && differ(*object.version, version)) return Worth::Changed;
  if ((partial ? number_after(" =", range) : 0) != offset) return Worth::WrongRange;
  if (object.version) return Worth::Good;

  bool& forward_only = object.settings.forward_only;
  const std::string encoding = lower_case(answer.header("Content-Encoding"));
  const bool packed = !object.inflate && (encoding == "gzip" || encoding == "deflate");
  if (packed || (partial && !version.size && !forward_only)) {
    if (offset > 0) return Worth::WrongRange;
    object.inflate = packed;
    forward_only = true;
    return Worth::AskAgain;
  }
  object.version = version;
  if (object.inflate) object.version->size.reset();
  object.resumable = object.version->size && (partial || answer.header("Accept-Ranges") == "bytes");
  // A cache that has yet to fill may answer whole this once, and a small file needs no ranges.
  // Otherwise this same answer is read on, since some URLs work only once.
  if (!object.resumable && !(version.size && *version.size <= end)) forward_only = true;
  return Worth::Good;
}

}  // namespace surereel::detail::http
