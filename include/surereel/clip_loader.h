#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "surereel/batch.h"
#include "surereel/clip.h"
#include "surereel/clip_options.h"
#include "surereel/error.h"
#include "surereel/export.h"
#include "surereel/info.h"
#include "surereel/options.h"
#include "surereel/source_list.h"

namespace surereel {

namespace detail::loader {
class Consumer;
}  // namespace detail::loader

/// A row that lost one or more of its clips under `OnError::Skip` or `OnShort::Skip`.
struct SkippedSource {
  std::int64_t source = 0;
  Error error;
  /// The same error with its own type, such as ReadError, to throw again.
  std::exception_ptr exception;
};

/// The work of a pass, summed over its files.
struct LoaderStats : Stats {
  std::int64_t files_opened = 0;
  /// How long the consumer has spent asking for batches. Near 0, the loader is keeping up.
  double wait_seconds = 0;
};

/// A place in a run. It is the same on every rank.
struct LoaderState {
  static constexpr int kVersion = 1;

  int version = kVersion;
  std::uint64_t seed = 0;
  std::int64_t epoch = 0;
  /// How many of the epoch's batches have been delivered.
  std::int64_t step = 0;
  /// The settings that decide which sources a step holds. A loader with others refuses the state.
  std::string schedule;
  /// The epoch has no more batches.
  bool finished = false;
  /// For a Python iterator, which cannot start again: the views that earlier passes took from it.
  std::int64_t offset = 0;

  bool operator==(const LoaderState&) const = default;
};

/// Batches of clips for training and evaluation, decoded ahead by native threads. They depend on
/// the seed and the epoch alone, and each pass is of the next epoch. A copyable handle.
class SUREREEL_API ClipLoader {
 public:
  class Pass;
  class Iterator;

  /// Opens nothing. `options.timeout` is allowed for opening a file and again for reading a clip.
  ClipLoader(SourceList sources, const ClipOptions& clips, Options options = {});
  template <std::same_as<Clip> Item>
  ClipLoader(std::vector<Item> rows, const ClipOptions& clips, Options options = {})
      : ClipLoader(from_table(std::move(rows), clips, std::move(options))) {}
  template <std::same_as<Row> Item>
  ClipLoader(std::vector<Item> rows, const ClipOptions& clips, Options options = {})
      : ClipLoader(from_table(std::move(rows), clips, std::move(options))) {}
  /// `get` is asked for a row only when its turn nears, on the thread that iterates. What it throws
  /// comes when that row's batch is due.
  [[nodiscard]] static ClipLoader from_dataset(std::int64_t count,
                                               std::function<Row(std::int64_t)> get,
                                               const ClipOptions& clips, Options options = {});
  /// Rows that may never end. The loader neither shuffles nor shards them.
  [[nodiscard]] static ClipLoader from_stream(Sequence<Row> rows, const ClipOptions& clips,
                                              Options options = {});

  /// Batches in an epoch, the same on every rank. Throws std::logic_error if it depends on a
  /// sequence with no `size`.
  [[nodiscard]] std::int64_t size() const;
  /// That of the latest pass, or the one set since.
  [[nodiscard]] std::int64_t epoch() const;
  /// Of the next pass. Otherwise a pass that has delivered a batch is followed by the next epoch;
  /// with several ranks it takes two batches, since one rank may peek alone.
  void set_epoch(std::int64_t epoch);
  [[nodiscard]] LoaderState state() const;
  /// The next pass goes on from there, unless `set_epoch` first picks another epoch. After a
  /// finished pass it is of the next epoch, unless `set_epoch` names the finished one.
  void restore(const LoaderState& state);
  /// What the latest pass has skipped in the batches that it has delivered.
  [[nodiscard]] std::vector<SkippedSource> skipped() const;
  /// Of the latest pass, so far.
  [[nodiscard]] LoaderStats stats() const;

  /// It takes its epoch, and starts its threads, when its first batch is asked for.
  [[nodiscard]] Pass start();
  /// The iterator owns a pass, so leaving a loop stops the threads.
  [[nodiscard]] Iterator begin();
  [[nodiscard]] static std::default_sentinel_t end() noexcept { return {}; }

 private:
  struct State;
  explicit ClipLoader(std::shared_ptr<State> state) : state_(std::move(state)) {}
  static ClipLoader from_table(std::vector<Clip> rows, const ClipOptions& clips, Options options);
  static ClipLoader from_table(std::vector<Row> rows, const ClipOptions& clips, Options options);

  std::shared_ptr<State> state_;
};

/// One run through an epoch. It has one consumer, though `close()` may come from any thread. One
/// inherited through a fork throws in the child.
class SUREREEL_API ClipLoader::Pass {
 public:
  Pass(Pass&&) noexcept = default;
  Pass& operator=(Pass&&) noexcept = default;

  /// Empty only at the end. A file's error comes when its batch is due, and closes the pass. After
  /// `stop` has ended a wait, the pass can go on.
  [[nodiscard]] std::optional<Batch> next(const Stop& stop = {});
  /// The same for any rows. `next` throws std::invalid_argument on rows of several clips.
  [[nodiscard]] std::optional<NamedBatch> next_named(const Stop& stop = {});
  /// Returns when the threads have ended, as the destructor does. On a loader's own thread, as in
  /// an allocator or a source's callback, both tell them to end and return at once.
  void close();

 private:
  friend class ClipLoader;
  explicit Pass(std::shared_ptr<detail::loader::Consumer> consumer)
      : consumer_(std::move(consumer)) {}
  std::shared_ptr<detail::loader::Consumer> consumer_;
};

class ClipLoader::Iterator {
 public:
  using value_type = Batch;
  using difference_type = std::ptrdiff_t;

  explicit Iterator(Pass pass) : pass_(std::move(pass)), batch_(pass_.next()) {}

  const Batch& operator*() const { return *batch_; }
  const Batch* operator->() const { return &*batch_; }
  Iterator& operator++() {
    batch_.reset();  // first, so that its memory can serve the next batch
    batch_ = pass_.next();
    return *this;
  }
  void operator++(int) { ++*this; }
  bool operator==(std::default_sentinel_t /*end*/) const { return !batch_; }

 private:
  Pass pass_;
  std::optional<Batch> batch_;
};

inline ClipLoader::Iterator ClipLoader::begin() { return Iterator(start()); }

}  // namespace surereel
