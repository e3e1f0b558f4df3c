#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "av/container.h"
#include "surereel/prepare.h"

// A copy's comment is its stamp: "surereel copy 2, source HASH, settings HASH, seal DIGITS".
//
// The two hashes say what it was made from, and how, so that it need not be made twice. But a
// comment survives an edit by another program. So once the file is finished, checksums of all its
// other bytes are written over the seal's digits, and only a file that still has them is ours to
// replace.
//
// Format 1 has no seal. Such a copy can be up to date, but is never known to be untouched.
namespace surereel::detail {

/// What a source was when it was read, in the two formats.
struct SourceHashes {
  std::uint64_t format_1 = 0;
  std::uint64_t format_2 = 0;
};

/// The input must be able to seek. Where no time of change speaks for all of it, all of it is read.
[[nodiscard]] SourceHashes hashes_of(const av::Input& source, const Options& options, Call& call);

struct Stamp {
  /// Without its seal.
  std::string text;
  /// What format 1 would say.
  std::string format_1{};
};

[[nodiscard]] Stamp stamp_for_prepare(const SourceHashes& source, const CopyOptions& copy,
                                      const Options& options);
[[nodiscard]] Stamp stamp_for_cut(const SourceHashes& source, std::optional<double> start,
                                  std::optional<double> end, const CopyOptions& copy,
                                  const Options& options);

/// What a seal says of its copy.
struct CopyFacts {
  std::int64_t frames = 0;
  bool damaged = false;
};

/// The comment that a copy is written with, and what completes it.
[[nodiscard]] std::string unsealed(const std::string& stamp);
void seal(const std::filesystem::path& path, const std::string& stamp, CopyFacts facts, Call& call);

/// Empty if `prepare` did not make it.
[[nodiscard]] std::string stamp_in(const av::Container& container);

/// The frames of the file there, if it is that copy and holds no damage that `options` would
/// refuse.
[[nodiscard]] std::optional<std::int64_t> frames_if_up_to_date(const std::filesystem::path& path,
                                                               const Stamp& stamp,
                                                               const Options& options, Call& call);
/// Throws ReadError if anything is there but an untouched copy that `prepare` made.
void require_replaceable(const std::filesystem::path& path, Call& call);

}  // namespace surereel::detail
