#pragma once

#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "loader/settings.h"
#include "surereel/clip_loader.h"
#include "surereel/frame.h"

namespace surereel::detail::loader {

/// What became of one view. Only the thread that reads the view writes here.
struct Slot {
  std::int64_t source = 0;
  std::int64_t view = 0;
  std::string name;
  /// Empty if its video did not get as far as telling.
  FrameSpecs specs;
  /// Without the pixels. Empty unless the clip is valid.
  Frames frames;
  Crop crop;
  bool flipped = false;
  std::optional<SkippedSource> skipped;
  /// For the caller to meet when the batch is due.
  std::exception_ptr failure;
  std::vector<Warning> warnings;
};

/// A batch while threads fill it, each in a slot of its own.
class PendingBatch {
 public:
  PendingBatch(const Settings& settings, std::int64_t size) : slots(size), settings_(settings) {}

  /// Where a slot's pixels go, with one tensor for each spec. The first call allocates the batch.
  /// One with other specs gets nothing, and `assemble` will throw.
  [[nodiscard]] std::vector<Tensor> claim(std::int64_t slot, const FrameSpecs& specs);

  // Once every slot is done:
  [[nodiscard]] bool has_memory() const { return !tensors_.empty(); }
  void allocate(const FrameSpecs& specs);
  /// Throws the failure of the first slot that has one.
  void check() const;
  [[nodiscard]] Batch assemble() const;

  std::vector<Slot> slots;

 private:
  const Settings& settings_;
  std::mutex allocating_;
  FrameSpecs specs_;
  std::vector<Tensor> tensors_;
};

}  // namespace surereel::detail::loader
