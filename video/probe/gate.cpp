#include "probe/gate.h"

#include "base/once.h"
#include "probe/verdict.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

Clearance judge_loaded_build() { return judge(build_facts()); }

}  // namespace

const Clearance& require_safe_build() {
  const Clearance& clearance = once<judge_loaded_build>();
  if (clearance.warning && !unsafe_allowed()) {
    throw UnsafeBuildError(*clearance.warning +
                           " To go on at your own risk, set SUREREEL_ALLOW_UNSAFE=1.");
  }
  return clearance;
}

}  // namespace surereel::detail
