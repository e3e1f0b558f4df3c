#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/per_process.h"
#include "loader/batch_maker.h"
#include "loader/prefetcher.h"

namespace surereel::detail::loader {

/// The side of a pass that runs on the thread that iterates. It takes rows from the feed as there
/// is room for them, and hands over the batches that come of them.
class Consumer {
 public:
  /// Told of each batch just before it is delivered.
  using Record = std::function<void(const PendingBatch&)>;

  /// `delivered` is the memory of the last batch of the pass before, which a loop still holds.
  Consumer(std::shared_ptr<const Settings> settings, const LoaderState& from,
           std::weak_ptr<void> delivered, std::shared_ptr<PassCounters> counters, Record record);
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  ~Consumer();

  /// Starts the threads, so the owner must close it from then on.
  void refill();
  /// As `ClipLoader::Pass::next_named`. Unless `named`, rows must have one clip.
  [[nodiscard]] std::optional<NamedBatch> next(const Stop& stop, bool named);
  void close();

 private:
  void submit_next_step();
  void allocate_blanks(PendingBatch& batch, Call& call);
  void deliver_warnings(const PendingBatch& batch) const;

  const std::string name_ = "ClipLoader";
  ForkGeneration generation_;
  const std::shared_ptr<const Settings> settings_;
  const std::shared_ptr<PassCounters> counters_;
  const Record record_;
  PatientMutex consuming_;
  std::weak_ptr<void> delivered_;
  Feed feed_;
  BatchMaker maker_;
  /// Those of a clip whose other crops are in a batch to come, with which they are read.
  ClipJobs held_back_;
  /// By name, for a batch in which no clip could be read.
  std::map<std::string, std::pair<std::shared_ptr<const Framing>, FrameSpecs>> blanks_;
  /// Every batch has been delivered, so that even closing changes nothing.
  bool ended_ = false;
  std::shared_ptr<Prefetcher> prefetcher_;
};

}  // namespace surereel::detail::loader
