#pragma once

#include <cstdint>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

namespace surereel::soak {

/// Its sequence is fixed by the standard, so a number means the same file everywhere.
using Random = std::mt19937_64;

struct Sample {
  std::string name;
  std::string bytes;
};

/// The videos of a folder, in the order of their names.
[[nodiscard]] std::vector<Sample> load_samples(const std::filesystem::path& folder);

/// A copy that is cut short, or has flipped bytes, or zeroed blocks, or two of these. Its name
/// says which.
[[nodiscard]] Sample damaged_copy(Sample sample, Random& random);

}  // namespace surereel::soak
