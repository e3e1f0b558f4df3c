#include "os/cpu_features.h"

#include <dlfcn.h>
#include <gtest/gtest.h>

namespace surereel::detail {
namespace {

TEST(CpuFeatures, AgreeWithTheCompilersOwnDetection) {
  const CpuFeatures& cpu = cpu_features();
  ASSERT_TRUE(cpu.known()) << cpu.failure;
#if defined(__x86_64__)
  EXPECT_EQ(cpu.has("ssse3"), __builtin_cpu_supports("ssse3") != 0);
  EXPECT_EQ(cpu.has("sse4_2"), __builtin_cpu_supports("sse4.2") != 0);
  EXPECT_EQ(cpu.has("avx2"), __builtin_cpu_supports("avx2") != 0);
  EXPECT_EQ(cpu.has("avx512bw"), __builtin_cpu_supports("avx512bw") != 0);
#elif defined(__aarch64__)
  EXPECT_TRUE(cpu.has("neon"));
#endif
  EXPECT_FALSE(cpu.has("no such flag"));
}

TEST(CpuFeatures, LeaveNoCpuinfoForOthersToBindTo) {
  ASSERT_TRUE(cpu_features().known());
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "cpuinfo_initialize"), nullptr);
  EXPECT_EQ(dlopen(SUREREEL_CPUINFO_SONAME, RTLD_LAZY | RTLD_NOLOAD), nullptr);
}

}  // namespace
}  // namespace surereel::detail
