#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "probe/facts.h"
#include "probe/gate.h"
#include "surereel/probe.h"

namespace surereel::detail {

/// What a rule found, such as a library and its path; nothing when the rule does not apply.
using Evidence = std::optional<std::string>;

template <class Facts>
struct Rule {
  std::string_view id;
  Severity severity = Severity::Warn;
  Evidence (*look)(const Facts&) = nullptr;
  /// "{}" stands for the evidence.
  std::string_view reason;
  std::string_view fix;
  /// What it switches on, unless the work-around is always on.
  bool Workarounds::*workaround = nullptr;
};

/// Applied at first use.
[[nodiscard]] std::span<const Rule<BuildFacts>> build_rules();
/// Applied for the report alone, so none can refuse or switch anything on.
[[nodiscard]] std::span<const Rule<SurveyFacts>> survey_rules();

template <class Facts>
[[nodiscard]] std::vector<Finding> apply_rules(std::span<const Rule<Facts>> rules,
                                               const Facts& facts) {
  std::vector<Finding> findings;
  for (const Rule<Facts>& rule : rules) {
    const Evidence evidence = rule.look(facts);
    if (!evidence) continue;
    std::string reason(rule.reason);
    if (const auto slot = reason.find("{}"); slot != std::string::npos) {
      reason.replace(slot, 2, *evidence);
    }
    findings.push_back({std::string(rule.id), rule.severity, reason, std::string(rule.fix)});
  }
  return findings;
}

}  // namespace surereel::detail
