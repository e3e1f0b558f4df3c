#include "soak/damage.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

namespace surereel::soak {
namespace {

/// Half are near an end, where the headers and indexes lie.
std::size_t choose_place(const std::string& bytes, Random& random) {
  const std::size_t near = random() % std::min<std::size_t>(bytes.size(), 1500);
  const std::array places{near, bytes.size() - 1 - near, random() % bytes.size(),
                          random() % bytes.size()};
  return places[random() % places.size()];
}

void cut(std::string& bytes, Random& random) { bytes.resize(choose_place(bytes, random) + 1); }

void flip(std::string& bytes, Random& random) {
  for (int count = 1 << random() % 6; count > 0; --count) {
    const auto mask = static_cast<char>(random() % 2 == 0 ? 1 << random() % 8 : 1 + random() % 255);
    bytes[choose_place(bytes, random)] ^= mask;
  }
}

void zero(std::string& bytes, Random& random) {
  const std::size_t start = choose_place(bytes, random);
  const std::size_t length = std::min(std::size_t{2} << random() % 11, bytes.size() - start);
  bytes.replace(start, length, length, '\0');
}

struct Harm {
  const char* name;
  void (*apply)(std::string&, Random&);
};
// Flips reach the most code, so they come up twice as often.
constexpr std::array<Harm, 4> kHarms{
    {{"cut", cut}, {"flipped", flip}, {"flipped", flip}, {"zeroed", zero}}};

}  // namespace

std::vector<Sample> load_samples(const std::filesystem::path& folder) {
  std::vector<Sample> samples;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".json") continue;
    std::ostringstream bytes;
    bytes << std::ifstream(entry.path(), std::ios::binary).rdbuf();
    samples.push_back({entry.path().filename(), bytes.str()});
  }
  std::ranges::sort(samples, {}, &Sample::name);
  return samples;
}

Sample damaged_copy(Sample sample, Random& random) {
  for (int count = random() % 4 == 0 ? 2 : 1; count > 0; --count) {
    const Harm& harm = kHarms[random() % kHarms.size()];
    harm.apply(sample.bytes, random);
    sample.name = harm.name + ("-" + sample.name);
  }
  return sample;
}

}  // namespace surereel::soak
