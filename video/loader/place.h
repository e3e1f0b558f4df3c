#pragma once

#include <cstdint>

#include "loader/settings.h"
#include "surereel/clip_loader.h"

namespace surereel::detail::loader {

/// Where a loader is in its run: a plain value, and the only record of it.
///
/// Trainers set epochs, load states, start passes and drop them in every order. Lightning, for one,
/// loads a state, calls `iter`, and only then sets the epoch. So two places are kept: the one that
/// has been reached, which is saved, and the one at which the next pass begins. They move only when
/// the caller sets them or is handed a batch, never when rows are prefetched.
class Place {
 public:
  explicit Place(std::uint64_t seed, std::int64_t epoch = 0, std::int64_t next_epoch = 0)
      : reached_{.seed = seed, .epoch = epoch}, next_{.seed = seed, .epoch = next_epoch} {}

  // As ClipLoader's:
  [[nodiscard]] std::int64_t epoch() const { return reached_.epoch; }
  void set_epoch(std::int64_t epoch);
  [[nodiscard]] LoaderState state(const Settings& settings) const;
  void restore(LoaderState state, const Settings& settings);

  [[nodiscard]] std::int64_t next_epoch() const;
  /// Only the pass that began last may move the place, and none that began before a `restore`.
  [[nodiscard]] std::uint64_t latest_pass() const { return passes_; }
  /// Whether a next pass that finds its epoch finished should be of the one after.
  [[nodiscard]] bool skips_finished_epoch() const { return next_.step > 0 && !epoch_named_; }
  /// Throws std::invalid_argument if the rows have changed under a state that was restored.
  [[nodiscard]] LoaderState begin_pass(const Settings& settings);
  /// After a pass that `counts`, the next is of the next epoch.
  void advance(const LoaderState& reached, bool counts);

  // For an order with `Rows::drop_item`. A position is as `Feed::position`.
  [[nodiscard]] std::int64_t items_dropped() const { return items_dropped_; }
  /// Returns how many more items to drop. After the `last`, an iterator counts from 0 again.
  [[nodiscard]] std::int64_t use_up_to(std::int64_t position, bool last, const Settings& settings);

 private:
  LoaderState reached_;
  LoaderState next_;
  /// `set_epoch` has named the epoch of a state that was restored.
  bool epoch_named_ = false;
  std::uint64_t passes_ = 0;
  std::int64_t position_ = 0;
  std::int64_t items_dropped_ = 0;
};

/// As `ClipLoader::size`.
[[nodiscard]] std::int64_t steps_in_pass(const Settings& settings);
/// What one item of the order adds to a position.
[[nodiscard]] inline std::int64_t positions_in_item(const Settings& settings) {
  return settings.clips.batch_sampler ? 1 : settings.views();
}

}  // namespace surereel::detail::loader
