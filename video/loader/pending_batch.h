#pragma once

#include <any>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "loader/clip_geometry.h"
#include "loader/settings.h"
#include "loader/warning_box.h"
#include "surereel/audio.h"
#include "surereel/clip_loader.h"
#include "surereel/frame.h"

namespace surereel::detail::loader {

/// What became of one view of one clip. Only the thread that has its job writes here.
struct SlotRecord {
  std::int64_t source = 0;
  std::int64_t view = 0;
  bool padding = false;
  std::string name{};
  std::any label{};
  /// Empty if its video did not get as far as telling.
  FrameSpecs specs{};
  /// Without the pixels. Empty unless the clip was read.
  Frames frames{};
  Crop crop{};
  bool flipped = false;
  /// (channels, samples), and the samples of silence before it.
  Tensor sound{};
  std::int64_t sound_offset = 0;
  std::optional<SkippedSource> skipped{};
  /// For the caller to meet when the batch is due.
  std::exception_ptr failure{};
  std::shared_ptr<WarningBox> warnings{};
};

/// The clips of one name in a batch, while threads fill it, each in a slot of its own.
class PendingPart {
 public:
  PendingPart(const Settings& settings, std::int64_t size, int frames,
              std::shared_ptr<const ClipGeometry> geometry)
      : slots(size), settings_(settings), frames_(frames), geometry_(std::move(geometry)) {}

  [[nodiscard]] int frames() const { return frames_; }
  /// That of its first row.
  [[nodiscard]] const std::shared_ptr<const ClipGeometry>& geometry() const { return geometry_; }
  /// Where a slot's pixels go, with one tensor for each of its specs. The first call allocates
  /// them all. One with other specs gets nothing, and `check_shapes` will throw.
  [[nodiscard]] std::vector<Tensor> claim(std::int64_t slot);

  // Once every slot is done:
  /// Empty if no slot was claimed.
  [[nodiscard]] const FrameSpecs& specs() const { return specs_; }
  void allocate(const FrameSpecs& specs);
  void check_shapes() const;
  [[nodiscard]] Batch assemble(const std::vector<bool>& read) const;

  std::vector<SlotRecord> slots;

 private:
  void add_sound(Batch& batch, const std::vector<bool>& read, const ClipAudio& format) const;

  const Settings& settings_;
  const int frames_;
  const std::shared_ptr<const ClipGeometry> geometry_;
  std::mutex allocating_;
  FrameSpecs specs_;
  std::vector<Tensor> tensors_;
};

struct PendingBatch {
  /// Throws the failure of the first row that has one.
  void check() const;
  [[nodiscard]] NamedBatch assemble() const;
  /// Why an entry was skipped, if it was.
  [[nodiscard]] const SkippedSource* skip_of(std::int64_t entry) const;
  /// Each name's slot of an entry says the same of its row.
  [[nodiscard]] const SlotRecord& row_of(std::int64_t entry) const {
    return parts.begin()->second.slots[entry];
  }

  std::int64_t size = 0;
  std::map<std::string, PendingPart> parts;
  /// From the rows themselves, in which case it has no jobs.
  std::exception_ptr failure;
  /// As `Feed::position`, after its rows.
  std::int64_t position = 0;
  /// Its jobs that have not ended. The Prefetcher's lock guards it.
  std::int64_t unfinished = 0;
  /// The pass's jobs that were submitted with it or before.
  std::int64_t jobs_so_far = 0;
};

}  // namespace surereel::detail::loader
