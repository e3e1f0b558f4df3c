#include "probe/verdict.h"

#include <fmt/core.h>

#include <cstdlib>

#include "probe/rules.h"

namespace surereel::detail {

Clearance judge(const BuildFacts& facts) {
  Clearance clearance;
  for (const Rule<BuildFacts>& rule : build_rules()) {
    if (rule.workaround != nullptr && rule.look(facts))
      clearance.workarounds.*rule.workaround = true;
  }
  std::string refusals;
  for (const Finding& finding : apply_rules(build_rules(), facts)) {
    if (finding.severity != Severity::Refuse) continue;
    refusals += fmt::format(" {} {} [{}]", finding.reason, finding.fix, finding.id);
  }
  if (!refusals.empty()) {
    clearance.warning = fmt::format("FFmpeg {} is unsafe:{}", facts.release, refusals);
  }
  return clearance;
}

bool unsafe_allowed() {
  const char* setting = std::getenv("SUREREEL_ALLOW_UNSAFE");  // NOLINT(concurrency-mt-unsafe)
  return setting != nullptr && std::string_view(setting) == "1";
}

}  // namespace surereel::detail
