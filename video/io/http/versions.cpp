#include "io/http/versions.h"

#include <algorithm>

namespace surereel::detail::http {
namespace {

constexpr std::size_t kSampleBytes = std::size_t{32} << 10;

/// A cache may weaken a tag, or leave a header out.
bool agree(const Version& one, const Version& other) {
  const auto bare = [](std::string_view tag) { return tag.substr(tag.starts_with("W/") ? 2 : 0); };
  if (!one.etag.empty() && !other.etag.empty()) return bare(one.etag) == bare(other.etag);
  return one.last_modified.empty() || other.last_modified.empty() ||
         one.last_modified == other.last_modified;
}

}  // namespace

Versions::Match Versions::match(const Version& version) const {
  if (first_.size && version.size && first_.size != version.size) return Match::OtherLength;
  const auto same = [&](const Version& other) { return agree(version, other); };
  if (same(first_) || std::ranges::any_of(mirrors_, same)) return Match::Known;
  return std::ranges::any_of(candidates_, same, &Candidate::version) ? Match::Candidate
                                                                     : Match::Unknown;
}

void Versions::note_bytes(std::int64_t offset, std::string_view bytes) {
  if (offset != offset_ + std::ssize(sample_)) return;
  sample_ += bytes.substr(0, kSampleBytes - sample_.size());
}

bool Versions::fits_sample(std::int64_t offset, std::string_view bytes) const {
  if (offset < offset_ || offset - offset_ >= sample_size()) return true;
  const std::string_view known = std::string_view(sample_).substr(offset - offset_);
  return known.starts_with(bytes.substr(0, known.size()));
}

void Versions::note_same_sample(const Version& version) {
  if (match(version) != Match::Unknown) return;
  if (version.resource == first_.resource ||
      std::ranges::count(mirrors_, version.resource, &Version::resource) > 0) {
    candidates_.push_back({version, Clock::now()});
  } else {
    mirrors_.push_back(version);
  }
}

void Versions::note_known(Clock::time_point asked_at) {
  // A request from before a candidate was seen may have been answered just before a change.
  std::erase_if(candidates_, [&](const Candidate& candidate) {
    if (candidate.seen_at > asked_at) return false;
    mirrors_.push_back(candidate.version);
    return true;
  });
}

}  // namespace surereel::detail::http
