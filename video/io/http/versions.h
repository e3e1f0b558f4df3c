#pragma once

// Telling a mirror from a change.
//
// Ranges of two versions of an object must never be mixed, so each answer's length and ETag (or
// failing that its date) are checked against the first's. But servers make tags from inodes and
// file times, so two mirrors of the same bytes disagree. An unknown tag with the right length is
// therefore accepted if the object starts with the same bytes under it, and
//  - it comes from another URL, since a tag means nothing outside its own; or
//  - a known tag is served again afterwards, as when one name has several servers behind it.
// A file that was replaced where it lies meets neither, since its old tag never comes back.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace surereel::detail::http {

using Clock = std::chrono::steady_clock;

/// What one answer says of the object. Each is empty where the server gave none.
struct Version {
  std::optional<std::int64_t> size;
  std::string etag;
  std::string last_modified;
  /// The URL that answered, without its query.
  std::string resource;
};

class Versions {
 public:
  enum class Match : std::uint8_t {
    Known,
    /// It starts alike, and is accepted if a known one is served again.
    Candidate,
    Unknown,
    OtherLength,
  };

  /// `offset` is where the first answer's bytes start.
  Versions(Version first, std::int64_t offset) : first_(std::move(first)), offset_(offset) {}

  /// It does not change, so any thread may read it.
  [[nodiscard]] const Version& first() const { return first_; }
  [[nodiscard]] Match match(const Version& version) const;

  /// Keeps the object's first bytes as they come.
  void note_bytes(std::int64_t offset, std::string_view bytes);
  [[nodiscard]] std::int64_t sample_offset() const { return offset_; }
  [[nodiscard]] std::int64_t sample_size() const { return std::ssize(sample_); }
  /// False if some of these bytes are in the sample, and differ there.
  [[nodiscard]] bool fits_sample(std::int64_t offset, std::string_view bytes) const;

  /// The sample has come again, the same, under this version.
  void note_same_sample(const Version& version);
  /// A request that was made at this time got a known version.
  void note_known(Clock::time_point asked_at);

 private:
  struct Candidate {
    Version version;
    Clock::time_point seen_at;
  };

  Version first_;
  std::vector<Version> mirrors_;
  std::vector<Candidate> candidates_;
  std::int64_t offset_;
  std::string sample_;
};

}  // namespace surereel::detail::http
