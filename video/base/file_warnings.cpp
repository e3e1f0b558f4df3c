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

void FileWarnings::review(std::int64_t index, bool damaged, const char* hdr, Call& call) {
  if (damaged) report_damage(fmt::format("frame {} is damaged", index), call);
  if (hdr != nullptr && !options_.picture.tone_map && options_.picture.pixels != Pixels::Yuv &&
      !warned_of_hdr_.exchange(true)) {
    call.warn(WarningCode::Hdr, fmt::format("it is HDR ({}) and will look washed out as SDR; pass "
                                            "tone_map=True to map it to BT.709",
                                            hdr));
  }
}

}  // namespace surereel::detail
