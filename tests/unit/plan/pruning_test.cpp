#include "plan/pruning.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

namespace surereel::detail {
namespace {

std::vector<PacketReferences> random_gop(std::mt19937& random) {
  const auto slot = [&] { return static_cast<Slots>(1U << random() % 8); };
  std::vector<PacketReferences> packets{{{{.refreshes = kAllSlots}}, true}};
  for (int count = 0; count < 40; ++count) {
    std::vector<CodedFrame>& frames = packets.emplace_back().frames;
    frames.resize(1 + random() % 3);
    for (CodedFrame& frame : frames) {
      frame.reads = slot();
      frame.reads |= slot();
      frame.refreshes = random() % 2 == 0 ? 0 : slot();
    }
  }
  return packets;
}

/// A decoder whose picture is a hash of all that it is predicted from. Gives the wanted pictures,
/// and then what the kept slots hold.
std::vector<std::uint64_t> decoded(const std::vector<PacketReferences>& packets,
                                   const std::vector<Needed>& sent, const std::vector<bool>& wanted,
                                   Slots kept) {
  std::array<std::uint64_t, 8> slots{};
  std::vector<std::uint64_t> result;
  for (std::size_t place = 0; place < packets.size(); ++place) {
    std::uint64_t picture = 0;
    for (std::size_t at = 0; at < packets[place].frames.size(); ++at) {
      const CodedFrame& frame = packets[place].frames[at];
      picture = 0;
      if (!sent[place].frames[at]) continue;
      picture = 100 * place + at + 1;
      for (unsigned slot = 0; slot < 8; ++slot) {
        if ((frame.reads >> slot & 1U) != 0)
          picture = picture * 0x9E3779B97F4A7C15 + slots.at(slot);
      }
      for (unsigned slot = 0; slot < 8; ++slot) {
        if ((frame.refreshes >> slot & 1U) != 0) slots.at(slot) = picture;
      }
    }
    if (wanted[place]) result.push_back(picture);
  }
  if (kept != 0) result.insert(result.end(), slots.begin(), slots.end());
  return result;
}

TEST(Pruning, SendsAllThatIsNeededAndNothingElse) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 200; ++round) {
    const std::vector<PacketReferences> packets = random_gop(random);
    std::vector<bool> wanted(packets.size());
    for (int count = 0; count < 3; ++count) wanted[random() % wanted.size()] = true;
    const Slots kept = round % 2 == 0 ? 0 : kAllSlots;
    const std::vector<Needed> all(packets.size(), {.frames = ~0ULL});
    const std::vector<std::uint64_t> straight = decoded(packets, all, wanted, kept);

    std::vector<Needed> needed = prune(packets, wanted, kept);
    ASSERT_EQ(decoded(packets, needed, wanted, kept), straight);
    for (std::size_t place = 1; place < packets.size(); ++place) {
      for (std::size_t at = 0; at < packets[place].frames.size(); ++at) {
        if (!needed[place].frames[at]) continue;
        needed[place].frames.reset(at);
        ASSERT_NE(decoded(packets, needed, wanted, kept), straight);
        needed[place].frames.set(at);
      }
    }
  }
}

TEST(Pruning, SendsAGopWholeIfItHasAPacketThatIsNotUnderstood) {
  const PacketReferences key{{{.refreshes = kAllSlots}}, true};
  const PacketReferences unused{{{.reads = 1}}};
  const std::vector<PacketReferences> packets{key, unused, key,    unused, {},
                                              {},  key,    unused, unused};
  std::vector<bool> wanted(packets.size());
  wanted.back() = true;
  std::string sent;
  for (const Needed& needed : prune(packets, wanted, 0)) {
    sent += needed.whole || needed.frames.any() ? 'x' : '-';
  }
  EXPECT_EQ(sent, "x-xxxxx-x");
}

}  // namespace
}  // namespace surereel::detail
