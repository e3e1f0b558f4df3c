#include "os/cpu_features.h"

#include <cpuinfo.h>
#include <dlfcn.h>

#include <algorithm>
#include <memory>

#include "base/once.h"

namespace surereel::detail {
namespace {

#if CPUINFO_ARCH_X86 || CPUINFO_ARCH_X86_64
using Isa = cpuinfo_x86_isa;
#elif CPUINFO_ARCH_ARM || CPUINFO_ARCH_ARM64
using Isa = cpuinfo_arm_isa;
#else
struct Isa {};
#endif

std::vector<std::string> flags_of([[maybe_unused]] const Isa& isa) {
  const std::initializer_list<std::pair<const char*, bool>> table = {
#if CPUINFO_ARCH_X86 || CPUINFO_ARCH_X86_64
    {"sse3", isa.sse3},
    {"ssse3", isa.ssse3},
    {"sse4_1", isa.sse4_1},
    {"sse4_2", isa.sse4_2},
    {"aes", isa.aes},
    {"pclmulqdq", isa.pclmulqdq},
    {"avx", isa.avx},
    {"f16c", isa.f16c},
    {"fma3", isa.fma3},
    {"bmi", isa.bmi},
    {"bmi2", isa.bmi2},
    {"avx2", isa.avx2},
    {"avx512f", isa.avx512f},
    {"avx512cd", isa.avx512cd},
    {"avx512dq", isa.avx512dq},
    {"avx512bw", isa.avx512bw},
    {"avx512vl", isa.avx512vl},
    {"avx512vbmi", isa.avx512vbmi},
    {"avx512vbmi2", isa.avx512vbmi2},
    {"avx512vnni", isa.avx512vnni},
    {"avx512bf16", isa.avx512bf16},
#elif CPUINFO_ARCH_ARM64
    {"neon", true},  // part of the architecture, so cpuinfo has no field for it
    {"aes", isa.aes},
    {"fp16arith", isa.fp16arith},
    {"dot", isa.dot},
    {"bf16", isa.bf16},
    {"sve", isa.sve},
    {"sve2", isa.sve2},
#elif CPUINFO_ARCH_ARM
    {"neon", isa.neon},
#endif
  };
  std::vector<std::string> flags;
  for (const auto& [name, present] : table) {
    if (present) flags.emplace_back(name);
  }
  return flags;
}

template <class T>
T* symbol(void* library, const char* name) {
  return reinterpret_cast<T*>(dlsym(library, name));
}

CpuFeatures unknown(std::string why) {
  return {.name = {}, .flags = {}, .failure = std::move(why)};
}

CpuFeatures read_cpu() {
  // torch's libc10 exports an incompatible cpuinfo under the same symbols. In a link namespace of
  // its own, neither copy can bind to the other.
  const std::unique_ptr<void, int (*)(void*)> library(
      dlmopen(LM_ID_NEWLM, SUREREEL_CPUINFO_SONAME, RTLD_LAZY), dlclose);
  if (!library) return unknown(dlerror());  // NOLINT(concurrency-mt-unsafe): per thread in glibc

  auto* const initialize = symbol<bool()>(library.get(), "cpuinfo_initialize");
  auto* const package = symbol<decltype(cpuinfo_get_package)>(library.get(), "cpuinfo_get_package");
  const auto* const isa = symbol<const Isa>(library.get(), "cpuinfo_isa");
  if (initialize == nullptr || package == nullptr || isa == nullptr || !initialize()) {
    return unknown("cpuinfo could not read this machine");
  }
  const cpuinfo_package* const first = package(0);
  return {.name = first != nullptr ? first->name : "", .flags = flags_of(*isa), .failure = {}};
}

}  // namespace

bool CpuFeatures::has(std::string_view flag) const {
  return std::find(flags.begin(), flags.end(), flag) != flags.end();
}

const CpuFeatures& cpu_features() { return once<read_cpu>(); }

}  // namespace surereel::detail
