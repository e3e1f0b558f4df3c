#pragma once

#include <cstdint>
#include <deque>

#include "index/frame_table.h"

namespace surereel::detail {

enum class Expect : std::uint8_t {
  /// It holds no picture to show.
  Nothing,
  /// It is lost only if the decoder also reported an error.
  Maybe,
  Picture,
};

/// A packet on its way into a decoder.
struct SentPacket {
  /// Rising. It travels through the decoder as the picture's tag.
  std::int64_t number = 0;
  std::int64_t pts = kNoTime;
  std::int64_t duration = 0;
  Expect expect = Expect::Maybe;
  /// Damage stops here.
  bool entry = false;
  /// Damage to it goes no further.
  bool disposable = false;
  /// The decoder is expected to complain of it, so that says nothing.
  bool excused = false;
  /// No keyframe came before it.
  bool unkeyed = false;
  /// An edit list leaves its picture out.
  bool hidden = false;
  bool hurt = false;
};

/// Works out which pictures damage may have reached. FFmpeg flags only the picture it found at
/// fault, and a B-picture comes out before the picture that it is predicted from.
class DamageLedger {
 public:
  void sent(SentPacket packet);
  /// The decoder reported an error: for the last packet if `prompt`, else for one still inside.
  void failed(bool prompt);
  /// This packet's picture is damaged, whatever it says when it comes out.
  void found_hurt(std::int64_t number);
  /// A picture came out. An anchor is one that no earlier packet's picture can follow.
  void emerged(std::int64_t number, bool hurt, bool anchor);
  /// Takes all packets before this one that have given no picture to be lost.
  void give_up_before(std::int64_t number);

  /// Whether the fate of every packet before this one is known, so that `damaged` is final.
  [[nodiscard]] bool settled(std::int64_t number) const;
  [[nodiscard]] bool damaged(std::int64_t number) const;
  /// The packet with this number, or if it is not among the recent ones, the last.
  [[nodiscard]] const SentPacket& packet(std::int64_t number) const;
  /// Pictures that never came out, since the ledger was made.
  [[nodiscard]] std::int64_t losses() const noexcept { return losses_; }
  [[nodiscard]] bool saw_trouble() const noexcept { return saw_trouble_; }
  [[nodiscard]] bool empty() const noexcept { return records_.empty(); }

 private:
  struct Record : SentPacket {
    bool pending = true;
    bool suspect = false;
    bool lost = false;
    /// Shown before the entry that it follows, so it may lean on what came before that.
    bool leading = false;
  };
  struct Taint {
    bool now = false;
    bool before_entry = false;

    void pass(const Record& record);
  };

  void give_up(Record& record);

  std::deque<Record> records_;
  Taint at_front_;
  std::int64_t entries_ = 0;
  std::int64_t entry_pts_ = kNoTime;
  std::int64_t losses_ = 0;
  bool saw_trouble_ = false;
};

}  // namespace surereel::detail
