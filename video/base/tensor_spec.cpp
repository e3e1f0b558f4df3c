#include "base/tensor_spec.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace surereel::detail {

double bytes_in(const FrameSpecs& specs) {
  double total = 0;
  for (const TensorSpec& spec : specs) {
    auto bytes = static_cast<double>(size_of(spec.dtype));
    for (const std::int64_t extent : spec.shape) bytes *= static_cast<double>(extent);
    total += bytes;
  }
  return total;
}

std::string to_string(const TensorSpec& spec) {
  return fmt::format("{} ({})", name_of(spec.dtype), fmt::join(spec.shape, ", "));
}

std::string to_string(const FrameSpecs& specs) {
  std::vector<std::string> parts;
  parts.reserve(specs.size());
  for (const TensorSpec& spec : specs) parts.push_back(to_string(spec));
  return fmt::to_string(fmt::join(parts, " + "));
}

}  // namespace surereel::detail
