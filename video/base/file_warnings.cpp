#include "base/file_warnings.h"

#include <fmt/core.h>

#include "surereel/error.h"

namespace surereel::detail {

void FileWarnings::apply_on_damage(const std::string& what, const char* consequence, Call& call) {
  if (options_.on_damage == OnDamage::Raise) {
    throw DamageError(call.source(), what + "; on_damage=\"warn\" reads on, and " + consequence);
  }
  if (!warned_of_damage_.exchange(true)) call.warn(WarningCode::Damage, what + "; " + consequence);
}

void FileWarnings::report_damage(const std::string& what, Call& call) {
  apply_on_damage(what, "frames that damage may have reached are flagged", call);
}

void FileWarnings::report_audio_damage(std::optional<double> seconds, Call& call) {
  apply_on_damage(seconds ? fmt::format("its audio is damaged near {:.3f} s", *seconds)
                          : "the end of its audio is damaged",
                  "the samples that decode keep their times", call);
}

void FileWarnings::review(std::int64_t index, bool damaged, Call& call) {
  if (damaged) report_damage(fmt::format("frame {} is damaged", index), call);
}

}  // namespace surereel::detail
