#include "reader/notices.h"

#include <fmt/core.h>

#include "surereel/error.h"

namespace surereel::detail {

void Notices::apply_on_damage(const std::string& what, const char* consequence, Call& call) {
  if (options_.on_damage == OnDamage::Raise) {
    throw DamageError(call.source(), what + "; on_damage=\"warn\" reads on, and " + consequence);
  }
  if (!warned_of_damage_.exchange(true)) call.warn(WarningCode::Damage, what + "; " + consequence);
}

void Notices::report_damage(const std::string& what, Call& call) {
  apply_on_damage(what, "frames that damage may have reached are flagged", call);
}

void Notices::report_audio_damage(std::optional<double> seconds, Call& call) {
  apply_on_damage(seconds ? fmt::format("its audio is damaged near {:.3f} s", *seconds)
                          : "the end of its audio is damaged",
                  "the samples that decode keep their times", call);
}

void Notices::review(const Picture& picture, std::int64_t index, Call& call) {
  if (picture.damaged) report_damage(fmt::format("frame {} is damaged", index), call);
  const AVColorTransferCharacteristic transfer = picture.frame->color_trc;
  const bool hdr = transfer == AVCOL_TRC_SMPTE2084 || transfer == AVCOL_TRC_ARIB_STD_B67;
  if (hdr && !options_.picture.tone_map && options_.picture.pixels != Pixels::Yuv &&
      !warned_of_hdr_.exchange(true)) {
    call.warn(WarningCode::Hdr, fmt::format("it is HDR ({}) and will look washed out as SDR; pass "
                                            "tone_map=True to map it to BT.709",
                                            transfer == AVCOL_TRC_SMPTE2084 ? "PQ" : "HLG"));
  }
}

}  // namespace surereel::detail
