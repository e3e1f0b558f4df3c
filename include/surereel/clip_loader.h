#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "surereel/clip_options.h"
#include "surereel/error.h"
#include "surereel/export.h"
#include "surereel/options.h"
#include "surereel/source_list.h"

namespace surereel {

/// B clips of T frames. A clip that is not valid has zeros for pixels, -1 for indices and NaN for
/// times.
struct Batch {
  /// (B, T, C, H, W) or (B, T, H, W, C). Undefined with `Pixels::Yuv`.
  Tensor data;
  /// With `Pixels::Yuv`: one (B, T, H, W) tensor a plane.
  std::vector<Tensor> planes;

  // One entry a frame: frame t of clip b is at b * T + t.
  std::vector<double> pts;
  std::vector<double> duration;
  std::vector<std::int64_t> index;
  std::vector<bool> damaged;

  // One entry a clip.
  /// Its place in the list of sources, or -1 for padding.
  std::vector<std::int64_t> source;
  /// False for padding and for a clip that was skipped.
  std::vector<bool> valid;
  /// Which of its source's views it is: clip * crops + crop.
  std::vector<std::int64_t> view;
  /// The `crop` and `flip` that it was converted with, random or not.
  std::vector<Crop> crop;
  std::vector<bool> flipped;

  [[nodiscard]] std::size_t size() const noexcept { return source.size(); }
};

/// A source that lost one or more of its clips under `OnError::Skip` or `OnShort::Skip`.
struct SkippedSource {
  std::int64_t source = 0;
  Error error;
  /// The same error with its own type, such as ReadError, to throw again.
  std::exception_ptr exception;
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

  /// Batches in an epoch, the same on every rank.
  [[nodiscard]] std::int64_t size() const;
  /// It never advances by itself.
  void set_epoch(std::int64_t epoch);
  [[nodiscard]] LoaderState state() const;
  /// The next pass goes on from there, unless `set_epoch` first picks another epoch.
  void restore(const LoaderState& state);
  /// What the latest pass has skipped in the batches that it has delivered.
  [[nodiscard]] std::vector<SkippedSource> skipped() const;

  /// Starts the threads on the current epoch.
  [[nodiscard]] Pass start();
  /// The iterator owns a pass, so leaving a loop stops the threads.
  [[nodiscard]] Iterator begin();
  [[nodiscard]] static std::default_sentinel_t end() noexcept { return {}; }

 private:
  struct State;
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
