#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "loader/open_files.h"
#include "loader/place.h"
#include "loader/schedule.h"
#include "plan/dice.h"

namespace surereel::detail::loader {

/// One coming of a row in a pass, which gives all of its views.
struct Turn {
  /// The row's number.
  std::int64_t source = 0;
  /// How many turns came before it in the pass, on this rank.
  std::int64_t number = 0;
  bool padding = false;
  Row row{};
  /// One for each of its clips, once it has been taken.
  std::vector<std::shared_ptr<SharedVideo>> videos{};
};

/// What fills one slot of a batch.
struct Pick {
  std::shared_ptr<Turn> turn;
  std::int64_t view = 0;
};

/// The rows of a pass, a batch at a time, in the loader's own order or in the caller's. It runs the
/// caller's functions, so only the thread that iterates uses it.
class Feed {
 public:
  /// `items_dropped` is as `Place`'s.
  Feed(const Settings& settings, const LoaderState& from, std::int64_t items_dropped,
       OpenFiles& files);

  /// Passes over what lies before `from`, and calls `passed` as it goes. It opens no file, and
  /// asks for no row by number.
  void skip_to(const LoaderState& from, const std::function<void()>& passed);
  /// Empty at the end.
  [[nodiscard]] std::vector<Pick> next();
  /// How far into the caller's order it has drawn, in views; or with a batch sampler, in batches.
  [[nodiscard]] std::int64_t position() const {
    return (items_ - (turn_ ? 1 : 0)) * positions_in_item(settings_) + view_;
  }
  /// For all the crops of a clip, and all the clips of a row by name.
  [[nodiscard]] Dice dice(const Pick& pick) const;

 private:
  [[nodiscard]] std::vector<Pick> draw_step(bool takes);
  /// Null at the end.
  [[nodiscard]] std::shared_ptr<Turn> draw_turn();
  [[nodiscard]] std::shared_ptr<Turn> turn_of(std::int64_t sampled);
  template <class Next>
  [[nodiscard]] auto draw_item(Next& next);
  void take(Turn& turn);

  const Settings& settings_;
  OpenFiles& files_;
  const std::uint64_t seed_;
  const std::uint64_t epoch_;
  // One of these four sets the order.
  std::optional<Schedule> schedule_;
  Sequence<std::int64_t>::Next sampler_;
  Sequence<std::vector<std::int64_t>>::Next batch_sampler_;
  Sequence<Row>::Next stream_;

  std::int64_t items_;
  std::int64_t turns_ = 0;
  /// The turn whose views are being handed out, and the next of them.
  std::shared_ptr<Turn> turn_;
  std::int64_t view_ = 0;
  bool ended_;
};

}  // namespace surereel::detail::loader
