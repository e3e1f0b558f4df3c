#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "surereel/tensor.h"

struct AVMurMur3;

namespace surereel::bench {

using Digest = std::array<std::uint8_t, 16>;

/// 128-bit MurmurHash3.
class Checksum {
 public:
  Checksum();

  /// Adds the elements in order, and none of the padding between rows.
  void add(const Tensor& tensor);
  void add(const std::filesystem::path& file);
  [[nodiscard]] Digest finish();

 private:
  std::unique_ptr<AVMurMur3, void (*)(void*)> state_;
};

[[nodiscard]] std::string to_hex(const Digest& digest);

}  // namespace surereel::bench
