#include "api/setup.h"

#include "base/limits.h"
#include "convert/cpu/converter.h"
#include "probe/gate.h"

namespace surereel::detail {

DecoderSettings prepare_to_read(const Options& options, Call& call) {
  validate_shared(options);
  validate(options.picture);
  const Clearance& clearance = require_safe_build();
  if (clearance.warning) call.warn(WarningCode::UnsafeBuild, *clearance.warning);
  return {.threads = options.num_threads,
          .pixel_limit = options.pixel_limit,
          .no_hevc_slice_threads = clearance.workarounds.no_hevc_slice_threads};
}

void warn_truncated(Call& call) {
  call.warn(WarningCode::Truncated,
            "it is truncated, as an unfinished download is; every whole frame is given");
}

void warn_of_losses(const FrameTable& table, Call& call) {
  if (table.truncated) warn_truncated(call);
  if (table.lost_pictures) {
    call.warn(WarningCode::Damage, "some of its pictures do not decode, and have no number");
  }
}

}  // namespace surereel::detail
