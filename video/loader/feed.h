#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "loader/schedule.h"
#include "loader/settings.h"
#include "plan/dice.h"
#include "surereel/clip_loader.h"

namespace surereel::detail::loader {

/// One coming of a row in a pass, which gives all of its views.
struct Turn {
  /// The row's number, or `kPadding`.
  std::int64_t source = 0;
  /// How many turns came before it on this rank.
  std::int64_t place = 0;
  /// Empty for padding.
  std::optional<Row> row{};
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
  /// Passes over the batches before `from`. Of those it asks for no row by number.
  Feed(const Settings& settings, const LoaderState& from);

  /// Empty at the end, after which it must not be called.
  [[nodiscard]] std::vector<Pick> next();
  /// For all the crops of a clip, and all the clips of a row by name.
  [[nodiscard]] Dice dice(const Pick& pick) const;

 private:
  [[nodiscard]] std::vector<Pick> draw_step();
  /// Null at the end.
  [[nodiscard]] std::shared_ptr<Turn> draw_turn();
  [[nodiscard]] std::shared_ptr<Turn> turn_of(std::int64_t sampled);

  const Settings& settings_;
  const std::uint64_t seed_;
  const std::uint64_t epoch_;
  const std::int64_t views_;
  // One of these four sets the order.
  std::optional<Schedule> schedule_;
  Sequence<std::int64_t>::Next sampler_;
  Sequence<std::vector<std::int64_t>>::Next batch_sampler_;
  Sequence<Row>::Next stream_;

  std::int64_t turns_ = 0;
  /// The turn whose views are being handed out, and the next of them.
  std::shared_ptr<Turn> turn_;
  std::int64_t view_ = 0;
  bool ended_ = false;
};

/// As `ClipLoader::size`.
[[nodiscard]] std::int64_t steps_in_pass(const Settings& settings);
/// As `LoaderState::schedule`.
[[nodiscard]] std::string describe_order(const Settings& settings);

}  // namespace surereel::detail::loader
