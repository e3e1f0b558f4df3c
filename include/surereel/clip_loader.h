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

  bool operator==(const LoaderState&) const = default;
};

/// Batches of clips for training and evaluation, decoded ahead by native threads. They depend on
/// the seed and the epoch alone. A copyable handle.
class SUREREEL_API ClipLoader {
 public:
  class Pass;
  class Iterator;

  /// Opens nothing. `options.timeout` is allowed for opening a file and again for reading a clip.
  ClipLoader(SourceList sources, const ClipOptions& clips, Options options = {});
  template <class Item>
  requires std::same_as<Item, Clip> || std::same_as<Item, Row> ClipLoader(std::vector<Item> rows,
                                                                          const ClipOptions& clips,
                                                                          Options options = {})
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
  /// It never advances by itself.
  void set_epoch(std::int64_t epoch);
  [[nodiscard]] LoaderState state() const;
  /// The next pass goes on from there, unless `set_epoch` first picks another epoch.
  void restore(const LoaderState& state);
  /// What the latest pass has skipped in the batches that it has delivered.
  [[nodiscard]] std::vector<SkippedSource> skipped() const;
  /// Of the latest pass, so far.
  [[nodiscard]] LoaderStats stats() const;

  /// Starts the threads on the current epoch.
  [[nodiscard]] Pass start();
  /// The iterator owns a pass, so leaving a loop stops the threads.
  [[nodiscard]] Iterator begin();
  [[nodiscard]] static std::default_sentinel_t end() noexcept { return {}; }

 private:
  struct State;
  ClipLoader() = default;

  template <class Item>
  static ClipLoader from_table(std::vector<Item> rows, const ClipOptions& clips, Options options) {
    const auto table = std::make_shared<const std::vector<Item>>(std::move(rows));
    const auto get = [table](std::int64_t number) -> Row {
      if constexpr (std::same_as<Item, Row>) {
        return (*table)[number];
      } else {
        return {{"", (*table)[number]}};
      }
    };
    return from_dataset(std::ssize(*table), get, clips, std::move(options));
  }

  std::shared_ptr<State> state_;
};

/// One run through an epoch. It has one consumer, though `close()` may come from any thread. One
/// inherited through a fork throws in the child.
class SUREREEL_API ClipLoader::Pass {
 public:
  Pass(Pass&&) noexcept;
  Pass& operator=(Pass&&) noexcept;
  ~Pass();

  /// Empty only at the end. A file's error comes when its batch is due, and closes the pass. After
  /// `stop` has ended a wait, the pass can go on.
  [[nodiscard]] std::optional<Batch> next(const Stop& stop = {});
  /// The same, with labels and sound.
  [[nodiscard]] std::optional<ClipBatch> next_clips(const Stop& stop = {});
  /// The same for any rows. The other two throw std::invalid_argument on rows of several clips.
  [[nodiscard]] std::optional<NamedBatch> next_named(const Stop& stop = {});
  /// Returns when the threads have ended, as the destructor does. On a loader's own thread, as in
  /// an allocator or a source's callback, both tell them to end and return at once.
  void close();

 private:
  friend class ClipLoader;
  class Run;
  explicit Pass(std::unique_ptr<Run> run);
  std::unique_ptr<Run> run_;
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
