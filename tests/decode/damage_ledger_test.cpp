#include "decode/damage_ledger.h"

#include <gtest/gtest.h>

#include <string>
#include <string_view>

namespace surereel::detail {
namespace {

/// In decoding order. The second GOP is open: its B-pictures are shown before its keyframe.
constexpr std::string_view kPictureTypes = "IPBBIBBP";
constexpr std::int64_t kShownAt[] = {0, 3, 1, 2, 6, 4, 5, 7};

/// Which pictures are flagged, in display order, if one packet is damaged or lost.
std::string flags_after(std::int64_t victim, bool lost) {
  DamageLedger ledger;
  std::int64_t packet_at[std::size(kShownAt)] = {};
  for (std::int64_t packet = 0; packet < std::ssize(kShownAt); ++packet) {
    packet_at[kShownAt[packet]] = packet;
    ledger.sent({.number = packet,
                 .pts = kShownAt[packet],
                 .expect = Expect::Picture,
                 .entry = kPictureTypes[packet] == 'I',
                 .disposable = kPictureTypes[packet] == 'B'});
  }
  for (const std::int64_t packet : packet_at) {
    if (lost && packet == victim) continue;
    ledger.emerged(packet, packet == victim, kPictureTypes[packet] != 'B');
  }
  EXPECT_EQ(ledger.losses(), lost ? 1 : 0);
  std::string flags;
  for (const std::int64_t packet : packet_at) {
    flags += lost && packet == victim ? ' ' : ledger.damaged(packet) ? 'x' : '.';
  }
  return flags;
}

TEST(DamageLedger, DamageReachesLeadingPicturesButNotTheNextKeyframe) {
  EXPECT_EQ(flags_after(1, false), ".xxxxx..");
  EXPECT_EQ(flags_after(1, true), ".xx xx..");
}

TEST(DamageLedger, DamageToAKeyframeReachesThePicturesShownBeforeIt) {
  EXPECT_EQ(flags_after(4, false), "....xxxx");
}

TEST(DamageLedger, DamageToADisposablePictureGoesNoFurther) {
  EXPECT_EQ(flags_after(2, false), ".x......");
  EXPECT_EQ(flags_after(5, true), ".... ...");
}

}  // namespace
}  // namespace surereel::detail
