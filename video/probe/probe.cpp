#include "surereel/probe.h"

#include <sys/utsname.h>

#include "av/ffmpeg.h"
#include "probe/facts.h"
#include "probe/rules.h"
#include "probe/verdict.h"

namespace surereel {
namespace {

const char* trial_text(const std::optional<detail::TrialResult>& trial) {
  if (!trial) return "not needed";
  if (*trial == detail::TrialResult::Passed) return "passed";
  return *trial == detail::TrialResult::Crashed ? "crashed" : "could not run";
}

std::string architecture() {
  utsname system{};
  uname(&system);
  return system.machine;
}

}  // namespace

Report probe() {
  const detail::BuildFacts& build = detail::build_facts();
  const detail::SurveyFacts survey = detail::survey_facts();

  Report report;
  report.version = SUREREEL_VERSION;
  report.ffmpeg = build.release;
  report.license = avcodec_license();
  report.configuration = survey.configuration;
  report.trial = trial_text(build.trial);
  for (const detail::LoadedLibrary* library : build.libraries()) {
    report.libraries.push_back(
        {library->name, to_string(library->version), to_string(library->headers), library->path});
  }
  report.decoders = survey.decoders;
  report.cpu = {survey.cpu.name, architecture(), survey.cpu.flags};
  for (const kernels::FamilyReport& family : survey.kernel_families) {
    report.kernels.push_back({family.family, family.target});
  }

  report.findings = apply_rules(detail::build_rules(), build);
  for (Finding& finding : report.findings) {
    if (finding.severity != Severity::Refuse) continue;
    report.ok = detail::unsafe_allowed();
    if (report.ok) finding.severity = Severity::Warn;
  }
  for (Finding& finding : apply_rules(detail::survey_rules(), survey)) {
    report.findings.push_back(std::move(finding));
  }
  return report;
}

}  // namespace surereel
