#pragma once

#include <memory>
#include <optional>
#include <string>

#include "loader/batch_maker.h"
#include "loader/prefetcher.h"
#include "loader/progress.h"
#include "loader/skip_watch.h"

namespace surereel::detail::loader {

/// The side of a pass that runs on the thread that iterates. It takes rows from the feed as there
/// is room for them, hands over the batches that come of them, and moves the loader's Place.
class Consumer : public std::enable_shared_from_this<Consumer> {
 public:
  /// Letting go of the result closes the pass, which one of its own callbacks may do.
  [[nodiscard]] static std::shared_ptr<Consumer> make(std::shared_ptr<const Settings> settings,
                                                      std::shared_ptr<Progress> progress);
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  ~Consumer();

  /// As `ClipLoader::Pass::next_named`. Unless `named`, rows must have one clip.
  [[nodiscard]] std::optional<NamedBatch> next(const Stop& stop, bool named);
  void close();

 private:
  Consumer(std::shared_ptr<const Settings> settings, std::shared_ptr<Progress> progress);

  void begin();
  void refill();
  void submit_next_step();
  void allocate_blanks(PendingBatch& batch, Call& call);
  void deliver_warnings(const PendingBatch& batch);
  void record(const PendingBatch& delivered);
  /// The caller has asked for a batch after the last.
  void record_end();
  /// Lets an iterator go of its items up to here.
  void use_up_to(std::int64_t position, bool last = false);
  template <class Work>
  void close_if_it_throws(const Work& work);

  const std::string name_ = "ClipLoader";
  ForkGeneration generation_;
  const std::shared_ptr<const Settings> settings_;
  const std::shared_ptr<Progress> progress_;
  const std::shared_ptr<PassCounters> counters_ = std::make_shared<PassCounters>();
  const std::shared_ptr<Prefetcher> prefetcher_;
  PatientMutex consuming_;
  OpenFiles files_;
  /// Empty until the first batch is asked for.
  std::optional<Feed> feed_;
  BatchMaker maker_;
  /// Those of a clip whose other crops are in a batch to come, with which they are read.
  ClipJobs held_back_;
  /// By name, for a batch in which no clip could be read.
  std::map<std::string, std::pair<std::shared_ptr<const ClipGeometry>, FrameSpecs>> blanks_;
  SkipWatch skips_;

  /// As `Place::latest_pass` was when it began, and where it has got to since.
  std::uint64_t pass_ = 0;
  LoaderState state_;
  std::int64_t delivered_ = 0;
  /// The next pass is of the next epoch.
  bool counts_ = false;
  /// As `Place::skips_finished_epoch`, until it has found a row.
  bool skips_finished_epoch_ = false;
  /// Every batch has been delivered, so that even closing changes nothing.
  bool ended_ = false;
};

}  // namespace surereel::detail::loader
