#include "tools/audit/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tools/copy/settings.h"

namespace surereel::detail {
namespace {

using FrameList = std::vector<std::int64_t>;

/// More than the usual encoders leave by default.
constexpr std::int64_t kSparseGop = 300;

std::string name_frames(const FrameList& frames) {
  if (frames.size() == 1) return fmt::format("frame {}", frames.front());
  return fmt::format("{} frames from {} to {}", frames.size(), frames.front(), frames.back());
}

/// Those that have the time of the one before.
FrameList repeated_times(const FrameTable& table) {
  FrameList frames;
  for (FrameNumber frame = 1; frame < table.frame_count(); ++frame) {
    if (table.times[frame] == table.times[frame - 1]) frames.push_back(frame);
  }
  return frames;
}

void add_variable_rate(const FrameTable& table, std::vector<AuditFinding>& findings) {
  // The last frame's duration is often a guess.
  std::vector<double> gaps;
  for (FrameNumber frame = 0; frame + 1 < table.frame_count(); ++frame) {
    gaps.push_back(table.duration_of(frame));
  }
  if (gaps.empty()) return;
  std::vector<double> sorted = gaps;
  std::ranges::sort(sorted);
  const double usual = sorted[sorted.size() / 2];
  // Many containers round times to a millisecond.
  const double slack = std::max(0.0015, 0.05 * usual);
  FrameList uneven;
  for (std::int64_t frame = 0; frame < std::ssize(gaps); ++frame) {
    if (std::abs(gaps[frame] - usual) > slack) uneven.push_back(frame);
  }
  if (uneven.empty()) return;
  findings.push_back(
      {"variable_rate",
       fmt::format("frames last from {:.1f} to {:.1f} ms, so a stride is no fixed time",
                   1000 * sorted.front(), 1000 * sorted.back()),
       std::move(uneven)});
}

/// The first frame and the length of each run between keyframes.
std::vector<std::pair<std::int64_t, std::int64_t>> runs_of(const FrameList& keyframes,
                                                           std::int64_t frames) {
  std::vector<std::pair<std::int64_t, std::int64_t>> runs;
  std::int64_t first = 0;
  for (const std::int64_t key : keyframes) {
    if (key > first) runs.emplace_back(first, key - first);
    first = key;
  }
  runs.emplace_back(first, frames - first);
  return runs;
}

void add_sparse_keyframes(const FrameList& keyframes, std::int64_t frames,
                          std::vector<AuditFinding>& findings) {
  FrameList starts;
  std::int64_t longest = 0;
  for (const auto& [first, length] : runs_of(keyframes, frames)) {
    if (length > kSparseGop) starts.push_back(first);
    longest = std::max(longest, length);
  }
  if (starts.empty()) return;
  findings.push_back({"sparse_keyframes",
                      fmt::format("up to {} frames share a keyframe, so sampling is slow", longest),
                      std::move(starts)});
}

}  // namespace

std::vector<AuditFinding> findings_of(const FrameTable& table, const FrameList& keyframes,
                                      const Sightings& seen) {
  std::vector<AuditFinding> findings;
  const auto add_for = [&](const char* code, const char* words, const FrameList& frames) {
    if (!frames.empty()) findings.push_back({code, words + name_frames(frames), frames});
  };
  if (!seen.refusal.empty()) findings.push_back({"unreadable", seen.refusal});
  if (table.truncated) {
    findings.push_back(
        {"truncated", fmt::format("it stops early, after {} whole frames", table.frame_count())});
  }
  add_for("lost", "no picture comes of ", seen.lost);
  add_for("damaged", "damage may have reached ", seen.damaged);
  if (table.times_repaired) {
    findings.push_back(
        {"pts_repaired", "some times are missing or run backwards, and are rebuilt"});
  } else {
    add_for("pts_repaired", "a time is repeated, which prepare mends, by ", repeated_times(table));
  }
  add_variable_rate(table, findings);
  add_for("size_change", "the size changes at ", seen.resized);
  if (!seen.hdr.empty()) {
    findings.push_back(
        {"hdr", fmt::format("it is {}, which is mapped to SDR unless tone_map is off", seen.hdr),
         seen.turned_hdr});
  }
  if (!seen.turned_interlaced.empty()) {
    findings.push_back({"interlaced", "each picture is two fields, so moving edges look combed",
                        seen.turned_interlaced});
  }
  add_sparse_keyframes(keyframes, table.frame_count(), findings);
  return findings;
}

bool is_fault(const AuditFinding& finding) {
  return finding.code == "unreadable" || finding.code == "truncated" || finding.code == "damaged" ||
         finding.code == "lost";
}

double estimate_prepare_gain(Size upright, std::int64_t frames, const FrameList& keyframes) {
  // For 8 frames with a stride of 4, counted in the pixels of a typical source that are decoded.
  // The last two are fitted to bench/preparing.py.
  constexpr double kSpan = 29;
  constexpr double kCopysShare = 0.4;
  constexpr double kConverting = 1e6;
  constexpr CopyDefaults kCopy = defaults_for(Purpose::Sampling);
  const auto cost = [&](Size size, double lead_in, double share) {
    const double decoded = std::min(lead_in + kSpan, static_cast<double>(frames));
    return share * size.height * size.width * decoded + kConverting;
  };
  double lead_in = 0;
  for (const auto& [first, length] : runs_of(keyframes, frames)) {
    lead_in += 0.5 * static_cast<double>(length * (length - 1)) / static_cast<double>(frames);
  }
  return std::max(1.0, cost(upright, lead_in, 1) / cost(size_of_copy(upright, kCopy.size),
                                                        0.5 * (kCopy.gop - 1), kCopysShare));
}

}  // namespace surereel::detail
