#include "video_bench/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <iterator>
#include <set>
#include <sstream>

#include "base/printable.h"

namespace surereel::bench {
namespace {

/// A longer value, such as FFmpeg's configuration, shows as the words that came and went.
constexpr std::size_t kLongestWhole = 60;

struct Section {
  std::string text;
  bool worse = false;

  void say(std::string_view label, std::string_view finding) {
    text += detail::printable(fmt::format("  {:11} {}", label, finding)) + '\n';
  }
};

struct SpeedChange {
  std::string text;
  bool slower = false;
};

SpeedChange speed_change(const std::vector<double>& before, const std::vector<double>& after,
                         double threshold) {
  const double was = *std::min_element(before.begin(), before.end());
  const double is = *std::min_element(after.begin(), after.end());
  const double noise = std::max(threshold, spread_of(before) + spread_of(after));
  const double ratio = std::max(is / was, was / is);
  const bool real = ratio > 1 + noise;
  const std::string verdict =
      real ? fmt::format("{:.2f} times {}", ratio, is > was ? "SLOWER" : "faster") : "no change";
  return {fmt::format("{:.1f} -> {:.1f} frames/s: {} (noise {:.0f}%)", 1 / was, 1 / is, verdict,
                      noise * 100),
          real && is > was};
}

void compare_pixels(const SavedRun& before, const SavedRun& after, Section& section) {
  if (!before.pixel_checksum || !after.pixel_checksum) {
    section.say("pixels", "not compared; measure both with --verify");
  } else if (before.pixel_checksum == after.pixel_checksum) {
    section.say("pixels", "same");
  } else if (before.file_checksum && after.file_checksum &&
             before.file_checksum != after.file_checksum) {
    section.say("pixels", "not compared, since the file itself changed");
  } else {
    section.say("pixels",
                fmt::format("CHANGED: {} -> {}", *before.pixel_checksum, *after.pixel_checksum));
    section.worse = true;
  }
}

Section compare_runs(const SavedRun& before, const SavedRun& after, double threshold) {
  Section section;
  if (before.error || after.error) {
    if (before.error) section.say("failed", "before: " + *before.error);
    if (after.error) section.say(before.error ? "failed" : "FAILED", "after: " + *after.error);
    section.worse = !before.error;
    return section;
  }
  const SpeedChange ours = speed_change(before.seconds_a_frame, after.seconds_a_frame, threshold);
  section.say("speed", ours.text);
  section.worse = ours.slower;
  if (!before.bare_seconds_a_frame.empty() && !after.bare_seconds_a_frame.empty()) {
    section.say(
        "bare decode",
        speed_change(before.bare_seconds_a_frame, after.bare_seconds_a_frame, threshold).text);
  }
  section.say("memory",
              fmt::format("{:.1f} -> {:.1f} MB", before.peak_bytes / 1e6, after.peak_bytes / 1e6));
  compare_pixels(before, after, section);
  return section;
}

std::string value_change(const std::string& before, const std::string& after) {
  const auto words = [](const std::string& text) {
    std::istringstream stream(text);
    return std::set<std::string>(std::istream_iterator<std::string>(stream), {});
  };
  const std::set<std::string> was = words(before);
  const std::set<std::string> is = words(after);
  if (std::max(before.size(), after.size()) <= kLongestWhole ||
      std::max(was.size(), is.size()) < 2 || was == is) {
    return fmt::format("{} -> {}", before.empty() ? "(none)" : before,
                       after.empty() ? "(none)" : after);
  }
  std::string lost;
  std::string gained;
  for (const std::string& word : was) lost += is.contains(word) ? "" : ' ' + word;
  for (const std::string& word : is) gained += was.contains(word) ? "" : ' ' + word;
  return fmt::format("lost{}; gained{}", lost.empty() ? " nothing" : lost,
                     gained.empty() ? " nothing" : gained);
}

std::string compare_properties(std::string_view title, Properties before, Properties after) {
  for (const auto& [name, value] : after) before.try_emplace(name);
  Section section;
  for (const auto& [name, value] : before) {
    if (value != after[name]) section.say(name + ':', value_change(value, after[name]));
  }
  return fmt::format("{}: {}\n{}", title, section.text.empty() ? "same" : "changed", section.text);
}

/// The later name of each file that was measured again from another path.
std::map<std::string, std::string> renamings(const SavedResults& before,
                                             const SavedResults& after) {
  const auto gone_by_checksum = [](const SavedResults& from, const SavedResults& to) {
    std::set<std::string> names;
    for (const SavedRun& run : to.runs) names.insert(run.file);
    std::map<std::string, std::string> gone;
    for (const SavedRun& run : from.runs) {
      if (run.file_checksum && !names.contains(run.file)) gone[*run.file_checksum] = run.file;
    }
    return gone;
  };
  const auto later = gone_by_checksum(after, before);
  std::map<std::string, std::string> renamed;
  for (const auto& [checksum, name] : gone_by_checksum(before, after)) {
    if (later.contains(checksum)) renamed[name] = later.at(checksum);
  }
  return renamed;
}

}  // namespace

Comparison compare(const SavedResults& before, const SavedResults& after, double threshold) {
  std::map<std::string, std::deque<const SavedRun*>> unmatched;
  for (const SavedRun& run : after.runs) unmatched[run.file].push_back(&run);

  const auto renamed = renamings(before, after);

  std::string text;
  bool compared = false;
  bool worse = false;
  for (const SavedRun& run : before.runs) {
    auto& partners = unmatched[renamed.contains(run.file) ? renamed.at(run.file) : run.file];
    text += detail::printable(run.file);
    if (partners.empty()) {
      text += ": only in the earlier results\n";
      continue;
    }
    const Section section = compare_runs(run, *partners.front(), threshold);
    partners.pop_front();
    text += '\n' + section.text;
    compared = compared || !run.error;
    worse = worse || section.worse;
  }
  for (const auto& [file, runs] : unmatched) {
    if (!runs.empty()) text += detail::printable(file) + ": only in the later results\n";
  }
  text += '\n' + compare_properties("Settings", before.settings, after.settings);
  text += compare_properties("Stack", before.stack, after.stack);

  if (!compared) return {text + "\nNo file was measured in both.\n", cli::Status::NothingToCompare};
  return worse ? Comparison{text + "\nWorse.\n", cli::Status::BadFile}
               : Comparison{text + "\nNo worse.\n"};
}

}  // namespace surereel::bench
