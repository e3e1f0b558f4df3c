#include "convert/cpu/kernels/workspace.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace surereel::kernels {
namespace {

/// Room for a stray store of the widest kind: three AVX-512 vectors.
constexpr std::size_t kMargin = 192;

Workspace::Block with_guard_bytes(std::size_t bytes, std::size_t /*alignment*/) {
  const auto memory = std::make_shared<std::vector<std::byte>>(bytes + 2 * kMargin);
  return {memory, *memory, memory->data() + kMargin};
}

std::vector<std::byte> snapshot(const Workspace& workspace) {
  std::vector<std::byte> all;
  for (const auto output : workspace.outputs()) all.insert(all.end(), output.begin(), output.end());
  return all;
}

}  // namespace

Workspace::Workspace(std::uint64_t seed, Allocate allocate)
    : state_(seed), allocate_(allocate ? std::move(allocate) : with_guard_bytes) {}

// SplitMix64: <random>'s distributions differ from one standard library to another.
std::uint64_t Workspace::next() {
  std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

int Workspace::number(int low, int high) {
  return low + static_cast<int>(next() % static_cast<std::uint64_t>(high - low + 1));
}

float Workspace::real(float low, float high) {
  return low + (high - low) * static_cast<float>(next() >> 40) / (1 << 24);
}

const Workspace::Block& Workspace::filled(std::size_t bytes, std::size_t alignment) {
  const Block& block = blocks_.emplace_back(allocate_(bytes, alignment));
  std::span<std::byte> rest = block.with_margins;
  for (; rest.size() >= sizeof(std::uint64_t); rest = rest.subspan(sizeof(std::uint64_t))) {
    const std::uint64_t bits = next();
    std::memcpy(rest.data(), &bits, sizeof(bits));
  }
  for (std::byte& last : rest) last = static_cast<std::byte>(next());
  return block;
}

bool matches_reference(const Call& call, const Workspace& workspace, const Kernels& kernels) {
  const std::vector<std::byte> before = snapshot(workspace);
  call(kReference);
  const std::vector<std::byte> expected = snapshot(workspace);
  const std::byte* saved = before.data();
  for (const auto output : workspace.outputs()) {
    std::copy_n(saved, output.size(), output.begin());
    saved += output.size();
  }
  call(kernels);
  return snapshot(workspace) == expected;
}

}  // namespace surereel::kernels
