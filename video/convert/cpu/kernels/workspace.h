#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "convert/cpu/kernels/kernels.h"

namespace surereel::kernels {

/// Seeded random numbers, and buffers full of them, for calling a kernel.
class Workspace {
 public:
  /// A buffer to hand out, within the margins that can be inspected around it.
  struct Block {
    std::shared_ptr<void> owner;
    std::span<std::byte> with_margins;
    std::byte* data = nullptr;
  };
  using Allocate = std::function<Block(std::size_t bytes, std::size_t alignment)>;

  /// By default, buffers come from the heap with guard bytes either side.
  explicit Workspace(std::uint64_t seed, Allocate allocate = {});

  /// From `low` to `high`, both included.
  int number(int low, int high);
  float real(float low, float high);

  template <class T>
  T* input(std::size_t count) {
    return reinterpret_cast<T*>(filled(count * sizeof(T), alignof(T)).data);
  }
  template <class T>
  T* output(std::size_t count) {
    const Block& block = filled(count * sizeof(T), alignof(T));
    outputs_.push_back(block.with_margins);
    return reinterpret_cast<T*>(block.data);
  }

  /// With their margins.
  [[nodiscard]] const std::vector<std::span<std::byte>>& outputs() const { return outputs_; }

 private:
  std::uint64_t next();
  const Block& filled(std::size_t bytes, std::size_t alignment);

  std::uint64_t state_;
  Allocate allocate_;
  std::vector<Block> blocks_;
  std::vector<std::span<std::byte>> outputs_;
};

/// Calls one kernel, of whichever target, on arguments made beforehand.
using Call = std::function<void(const Kernels&)>;

/// Whether `kernels` leave the workspace's outputs and their margins just as the reference does.
[[nodiscard]] bool matches_reference(const Call& call, const Workspace& workspace,
                                     const Kernels& kernels);

}  // namespace surereel::kernels
