#include "cli/audit_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/printable.h"
#include "tools/audit/findings.h"

namespace surereel::cli {
namespace {

std::string labelled(std::string_view label, const std::string& text) {
  return fmt::format("{:10}{}\n", label, detail::printable(text));
}

/// The commonest first.
std::string list_tally(const std::map<std::string, std::int64_t>& tally, std::size_t most = 6) {
  std::vector<std::pair<std::string, std::int64_t>> entries(tally.begin(), tally.end());
  std::ranges::stable_sort(entries, std::greater(), [](const auto& entry) { return entry.second; });
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < std::min(most, entries.size()); ++i) {
    parts.push_back(fmt::format("{} ({})", entries[i].first, entries[i].second));
  }
  if (entries.size() > most) parts.push_back(fmt::format("and {} more", entries.size() - most));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string size_text(const Info& info) {
  return fmt::format("{}x{}", info.width.value_or(0), info.height.value_or(0));
}

std::string rate_text(const Info& info) { return fmt::format("{:.4g} fps", info.fps.value_or(0)); }

}  // namespace

std::string AuditTable::add(const AuditReport& report) {
  constexpr std::string_view kRow = "{:6}{:18}{}\n";
  std::string rows;
  if (findings_.empty() && !report.findings.empty())
    rows = fmt::format(kRow, "", "FINDING", "FILE");
  for (const AuditFinding& finding : report.findings) {
    ++findings_[finding.code];
    rows += fmt::format(kRow, detail::is_fault(finding) ? "BAD" : "note", finding.code,
                        detail::printable(report.path + ": " + finding.message));
  }
  ++files_;
  if (!report.findings.empty()) ++(report.ok ? noted_ : bad_);
  if (const std::optional<Info>& info = report.info) {
    frames_ += info->num_frames.value_or(0);
    seconds_ += info->duration.value_or(0);
    ++codecs_[info->codec];
    ++sizes_[size_text(*info)];
    ++rates_[rate_text(*info)];
  }
  if (report.prepare_gain) {
    ++gain_count_;
    gain_sum_ += *report.prepare_gain;
  }
  return rows;
}

std::string AuditTable::summary() const {
  std::string text = findings_.empty() ? "" : "\n";
  text += labelled("Files", fmt::format("{}: {} clean, {} with notes, {} bad", files_,
                                        files_ - noted_ - bad_, noted_, bad_));
  if (!findings_.empty()) text += labelled("Findings", list_tally(findings_, findings_.size()));
  if (gain_count_ == 0) return text;
  text += labelled("Length", fmt::format("{:.2f} hours ({:.0f} s), {} frames", seconds_ / 3600,
                                         seconds_, frames_));
  text += labelled("Codecs", list_tally(codecs_));
  text += labelled("Sizes", list_tally(sizes_));
  text += labelled("Rates", list_tally(rates_));
  const double gain = gain_sum_ / static_cast<double>(gain_count_);
  return text +
         labelled("Prepare",
                  gain < 1.5
                      ? "would gain little"
                      : fmt::format("would make clips load about {:.0f} times as fast", gain));
}

std::string info_text(const AuditReport& report) {
  const Info& info = *report.info;
  const auto known = [](const std::optional<std::string>& name) {
    return name.value_or("unknown");
  };
  std::string text = labelled("File", report.path);
  text += labelled("Video", fmt::format("{}, {}, {}, {}", info.codec, size_text(info),
                                        known(info.pixel_format), rate_text(info)));
  text += labelled("Length", fmt::format("{} frames, {:.3f} s", info.num_frames.value_or(0),
                                         info.duration.value_or(0)));
  text += labelled("Colour", fmt::format("matrix {}, range {}, primaries {}, transfer {}",
                                         known(info.color_space), known(info.color_range),
                                         known(info.color_primaries), known(info.color_transfer)));
  if (info.rotation != 0 || info.mirrored) {
    text += labelled("Turned", fmt::format("{} degrees{}", info.rotation,
                                           info.mirrored ? ", and mirrored" : ""));
  }
  for (const StreamInfo& stream : info.streams) {
    if (stream.index == info.stream_index) continue;
    std::string facts = fmt::format("{}, {}", stream.type, stream.codec);
    if (stream.sample_rate) facts += fmt::format(", {} Hz", *stream.sample_rate);
    if (stream.channels) facts += fmt::format(", {} ch", *stream.channels);
    text += labelled(fmt::format("Stream {}", stream.index), facts);
  }
  for (const AuditFinding& finding : report.findings) text += labelled("Note", finding.message);
  return text;
}

}  // namespace surereel::cli
