#include "decode/picture_ledger.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace surereel::detail {
namespace {

/// In decoding order. The second GOP is open: its B-pictures are shown before its keyframe.
constexpr std::string_view kPictureTypes = "IPBBIBBP";
constexpr std::array<std::int64_t, 8> kShownAt{0, 3, 1, 2, 6, 4, 5, 7};

struct Mishap {
  std::int64_t packet = -1;
  bool lost = false;
};

/// The verdicts on the packets from `first` on. A decoder drops what it has no reference for.
std::vector<Verdict> verdicts_after(Mishap mishap, std::int64_t first = 0) {
  PictureLedger ledger;
  for (std::int64_t packet = first; packet < std::ssize(kShownAt); ++packet) {
    Ticket ticket{{.number = packet,
                   .pts = kShownAt.at(packet),
                   .rank = kShownAt.at(packet),
                   .entry = kPictureTypes[packet] == 'I'}};
    ticket.expect = Expect::Picture;
    ticket.disposable = kPictureTypes[packet] == 'B';
    ticket.lacks_past = first > 0 && packet < 4;
    ledger.sent(ticket);
  }
  std::vector<Verdict> verdicts;
  const auto collect = [&] {
    while (const std::optional<Verdict> verdict = ledger.next()) verdicts.push_back(*verdict);
  };
  for (std::int64_t shown = first == 0 ? 0 : 6; shown < std::ssize(kShownAt); ++shown) {
    const std::int64_t packet = std::ranges::find(kShownAt, shown) - kShownAt.begin();
    if (mishap.lost && packet == mishap.packet) continue;
    ledger.emerged(packet, packet == mishap.packet, kPictureTypes[packet] != 'B');
    collect();
  }
  ledger.give_up_all();
  collect();
  return verdicts;
}

/// In display order: sound, damaged or lost.
std::string flags_after(Mishap mishap, std::int64_t first = 0) {
  std::string flags;
  for (const Verdict& verdict : verdicts_after(mishap, first)) {
    flags += verdict.fate == Fate::Lost ? ' ' : verdict.fate == Fate::Damaged ? 'x' : '.';
  }
  return flags;
}

TEST(PictureLedger, DamageReachesLeadingPicturesButNotTheNextKeyframe) {
  EXPECT_EQ(flags_after({1, false}), ".xxxxx..");
  EXPECT_EQ(flags_after({1, true}), ".xx xx..");
}

TEST(PictureLedger, DamageToAKeyframeReachesThePicturesShownBeforeIt) {
  EXPECT_EQ(flags_after({4, false}), "....xxxx");
}

TEST(PictureLedger, DamageToADisposablePictureGoesNoFurther) {
  EXPECT_EQ(flags_after({2, false}), ".x......");
  EXPECT_EQ(flags_after({5, true}), ".... ...");
}

TEST(PictureLedger, TheLastPictureMayBeLost) { EXPECT_EQ(flags_after({7, true}), "....... "); }

TEST(PictureLedger, PicturesBeforeTheFirstEntryAreNoLoss) { EXPECT_EQ(flags_after({}, 1), ".."); }

}  // namespace
}  // namespace surereel::detail
