#include "loader/pending_batch.h"

#include <fmt/core.h>

#include <cstring>
#include <limits>
#include <stdexcept>

namespace surereel::detail::loader {
namespace {

/// Appends one clip's values, or `missing` for each frame of a clip that has none.
template <class T>
void append_clip(std::vector<T>& all, const std::vector<T>& clip, int frames, T missing) {
  all.insert(all.end(), clip.begin(), clip.end());
  if (clip.empty()) all.insert(all.end(), frames, missing);
}

}  // namespace

std::vector<Tensor> PendingBatch::claim(std::int64_t slot, const FrameSpecs& specs) {
  check_batch_bytes(settings_, specs, std::ssize(slots), slots[slot].name);
  slots[slot].specs = specs;
  const std::scoped_lock lock(allocating_);
  if (!has_memory()) allocate(specs);
  std::vector<Tensor> views;
  if (specs == specs_) {
    for (const Tensor& tensor : tensors_) views.push_back(tensor[slot]);
  }
  return views;
}

void PendingBatch::allocate(const FrameSpecs& specs) {
  std::vector<Tensor> tensors;
  for (const TensorSpec& spec : specs) {
    Shape shape{std::ssize(slots), settings_.clips.frames};
    shape.insert(shape.end(), spec.shape.begin(), spec.shape.end());
    tensors.push_back(Tensor::empty(spec.dtype, shape, settings_.reading.allocator));
  }
  specs_ = specs;
  tensors_ = std::move(tensors);
}

void PendingBatch::check() const {
  // Shapes come first, since which of two misfits went on to decode is a matter of timing.
  const Slot* first = nullptr;
  for (const Slot& slot : slots) {
    if (slot.specs.empty()) continue;
    if (first == nullptr) first = &slot;
    if (slot.specs == first->specs) continue;
    throw std::invalid_argument(fmt::format(
        "{} gives frames of {}, and {} in the same batch gives {}; set size=(height, width) or "
        "center_crop, or use batch_size=1",
        first->name, to_string(first->specs), slot.name, to_string(slot.specs)));
  }
  for (const Slot& slot : slots) {
    if (slot.failure) std::rethrow_exception(slot.failure);
  }
}

Batch PendingBatch::assemble() const {
  constexpr double kNoTime = std::numeric_limits<double>::quiet_NaN();
  const int frames = settings_.clips.frames;
  Batch batch;
  for (const Slot& slot : slots) {
    const bool valid = slot.frames.size() > 0;
    for (const Tensor& tensor : tensors_) {
      if (valid) break;
      const Tensor pixels = tensor[std::ssize(batch.source)];
      std::memset(pixels.data(), 0, pixels.byte_count());
    }
    append_clip(batch.pts, slot.frames.pts, frames, kNoTime);
    append_clip(batch.duration, slot.frames.duration, frames, kNoTime);
    append_clip(batch.index, slot.frames.index, frames, std::int64_t{-1});
    append_clip(batch.damaged, slot.frames.damaged, frames, false);
    batch.source.push_back(slot.source);
    batch.valid.push_back(valid);
    batch.view.push_back(slot.view);
    batch.crop.push_back(slot.crop);
    batch.flipped.push_back(slot.flipped);
  }
  if (settings_.reading.picture.pixels == Pixels::Yuv) {
    batch.planes = tensors_;
  } else {
    batch.data = tensors_.front();
  }
  return batch;
}

}  // namespace surereel::detail::loader
