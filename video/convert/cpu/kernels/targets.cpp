#include "convert/cpu/kernels/targets.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "convert/cpu/kernels/elements.h"
#include "convert/cpu/kernels/tone_map.h"

// Highway includes this file again for each target. Its portable targets cannot be turned off, so
// they compile nothing: the scalar reference stands in for them.
#ifndef SUREREEL_VECTOR_TARGETS
#define SUREREEL_NEON HWY_NEON
#define SUREREEL_VECTOR_TARGETS (HWY_AVX3 | HWY_AVX2 | HWY_SSSE3 | SUREREEL_NEON)
#define HWY_DISABLED_TARGETS (~(SUREREEL_VECTOR_TARGETS | HWY_EMU128 | HWY_SCALAR))
#define HWY_COMPILE_ALL_ATTAINABLE
#include <hwy/detect_targets.h>
// After 1.0.3, HWY_NEON asks for AES, which the kernels do not use.
#ifdef HWY_NEON_WITHOUT_AES
#undef SUREREEL_NEON
#define SUREREEL_NEON HWY_NEON_WITHOUT_AES
#endif

// A wider target refers to these, and may be compiled first.
namespace surereel::kernels::N_AVX2 {
extern const Kernels kKernels;
}
namespace surereel::kernels::N_SSSE3 {
extern const Kernels kKernels;
}
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "convert/cpu/kernels/targets.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if HWY_TARGET & SUREREEL_VECTOR_TARGETS
HWY_BEFORE_NAMESPACE();
#include "convert/cpu/kernels/simd/ops-inl.h"
// The families need those operations first.
#include "convert/cpu/kernels/simd/move-inl.h"
#include "convert/cpu/kernels/simd/resize-inl.h"
#include "convert/cpu/kernels/simd/rgb8-inl.h"
#include "convert/cpu/kernels/simd/store-inl.h"
#include "convert/cpu/kernels/simd/tone-inl.h"

namespace surereel::kernels::HWY_NAMESPACE {
constexpr Kernels kKernels{kRgb8, kResize, kMove, kStore, kTone};
}
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace surereel::kernels {

std::vector<Target> compiled_targets() {
  [[maybe_unused]] const auto has = [found = hwy::SupportedTargets()](std::int64_t target) {
    return (found & target) != 0;
  };
  std::vector<Target> all;
#if HWY_TARGETS & HWY_AVX3
  all.push_back({"avx512",
                 &N_AVX3::kKernels,
                 has(HWY_AVX3),
                 {"avx512f", "avx512vl", "avx512dq", "avx512bw"}});
#endif
#if HWY_TARGETS & HWY_AVX2
  all.push_back({"avx2", &N_AVX2::kKernels, has(HWY_AVX2), {"avx2", "fma3", "f16c"}});
#endif
#if HWY_TARGETS & HWY_SSSE3
  all.push_back({"ssse3", &N_SSSE3::kKernels, has(HWY_SSSE3), {"ssse3"}});
#endif
#if HWY_TARGETS & HWY_NEON
  all.push_back({"neon", &N_NEON::kKernels, has(HWY_NEON), {"neon"}});
#elif HWY_TARGETS & SUREREEL_NEON
  all.push_back({"neon", &N_NEON_WITHOUT_AES::kKernels, has(SUREREEL_NEON), {"neon"}});
#endif
  return all;
}

}  // namespace surereel::kernels
#endif
