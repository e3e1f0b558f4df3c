#pragma once

#include <deque>
#include <optional>
#include <ranges>
#include <vector>

#include "decode/ticket.h"

namespace surereel::detail {

/// Accounts for every picture that goes into a decoder: which come out, which of those damage may
/// have reached, and where the lost ones belong. FFmpeg flags only the picture that it found at
/// fault, drops others without a word, and gives a B-picture before one that it is predicted from.
class PictureLedger {
 public:
  void sent(const Ticket& ticket);
  /// The decoder found fault with this packet, or with one of those that it still has.
  void faulted(std::optional<std::int64_t> number);
  /// A picture came out. An anchor is one that no earlier packet's picture can follow. No
  /// loss after `prompted_by` is put before it, or its number would depend on the threads.
  /// It returns whether the picture will be given: not if it is hidden, or has been given as lost.
  bool emerged(std::int64_t number, bool flawed, bool anchor, std::int64_t prompted_by = INT64_MAX);
  /// This packet will give no picture.
  void give_up(std::int64_t number);
  /// Nor will any other that has been sent.
  void give_up_all();

  /// The next picture to be shown, once its fate is sure. Those that emerged keep their order.
  /// Hidden ones are left out, and so are losses before the first picture that could be decoded.
  [[nodiscard]] std::optional<Verdict> next();

  /// That of the packet with this number, or if it is not among the recent ones, of the last.
  [[nodiscard]] const Ticket& ticket(std::int64_t number) { return record_of(number); }
  /// Whether some picture is known to be lost, and has yet to be given its place.
  [[nodiscard]] bool owes_losses() const noexcept { return !lost_.empty(); }
  [[nodiscard]] bool saw_trouble() const noexcept { return saw_trouble_; }

 private:
  struct Record : Ticket {
    bool pending = true;
    bool suspect = false;
    bool lost = false;
    bool given_as_lost = false;
    /// Shown before the open entry that it follows, so it may lean on what came before that.
    bool leading = false;
    std::int64_t prompted_by = INT64_MAX;
  };
  using Records = std::deque<Record>;
  struct Taint {
    bool now = false;
    bool before_entry = false;
  };

  [[nodiscard]] Record& record_of(std::int64_t number);
  /// From the first that is pending.
  [[nodiscard]] std::ranges::subrange<Records::iterator> unsettled();
  [[nodiscard]] bool precedes_start(const Record& record) const;
  [[nodiscard]] bool holds_back(const Record& record, const Record& picture) const;
  [[nodiscard]] bool is_tainted(const Record& picture) const;
  void spread(Taint& taint, const Record& record) const;
  void mark_flawed(Record& record);
  void give_up(Record& record);

  /// The recent packets, in decoding order.
  Records records_;
  /// How many at the front are known not to be pending.
  std::ptrdiff_t settled_ = 0;
  Taint at_front_;
  std::optional<Ticket> last_entry_;
  /// The first entry, or the first picture to emerge if that came earlier.
  std::optional<Ticket> start_;
  /// The numbers of pictures that have emerged, and the lost ones, until they are delivered.
  std::deque<std::int64_t> waiting_;
  std::vector<Ticket> lost_;
  bool all_given_up_ = false;
  bool saw_trouble_ = false;
};

}  // namespace surereel::detail
