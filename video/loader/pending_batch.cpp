#include "loader/pending_batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <stdexcept>

#include "base/limits.h"
#include "convert/recipe.h"

namespace surereel::detail::loader {
namespace {

/// Appends one clip's values, or `missing` for each frame of a clip that has none.
template <class T>
void append_clip(std::vector<T>& all, const std::vector<T>& clip, int frames, T missing) {
  all.insert(all.end(), clip.begin(), clip.end());
  if (clip.empty()) all.insert(all.end(), frames, missing);
}

}  // namespace

std::vector<Tensor> PendingPart::claim(std::int64_t slot) {
  const std::scoped_lock lock(allocating_);
  if (specs_.empty()) allocate(slots[slot].specs);
  std::vector<Tensor> views;
  if (slots[slot].specs == specs_) {
    for (const Tensor& tensor : tensors_) views.push_back(tensor[slot]);
  }
  return views;
}

void PendingPart::allocate(const FrameSpecs& specs) {
  std::vector<Tensor> tensors;
  for (TensorSpec& spec : stacked(specs, frames_, geometry_->picture)) {
    spec.shape.insert(spec.shape.begin(), std::ssize(slots));
    tensors.push_back(Tensor::empty(spec.dtype, spec.shape, settings_.options.allocator));
  }
  specs_ = specs;
  tensors_ = std::move(tensors);
}

void PendingPart::check_shapes() const {
  const SlotRecord* first = nullptr;
  for (const SlotRecord& slot : slots) {
    if (slot.specs.empty()) continue;
    if (first == nullptr) first = &slot;
    if (slot.specs == first->specs) continue;
    throw std::invalid_argument(fmt::format(
        "row {}, {}, gives frames of {}, and row {}, {}, in the same batch gives {}; set "
        "size=(height, width) or center_crop, or batch rows of one size together",
        first->source, first->name, to_string(first->specs), slot.source, slot.name,
        to_string(slot.specs)));
  }
}

Batch PendingPart::assemble(const std::vector<bool>& read) const {
  constexpr double kNoTime = std::numeric_limits<double>::quiet_NaN();
  const SlotRecord blank;
  Batch batch;
  for (std::int64_t entry = 0; entry < std::ssize(slots); ++entry) {
    const SlotRecord& slot = slots[entry];
    const SlotRecord& shown = read[entry] ? slot : blank;
    for (const Tensor& tensor : tensors_) {
      if (!read[entry]) std::memset(tensor[entry].data(), 0, tensor[entry].byte_count());
    }
    append_clip(batch.pts, shown.frames.pts, frames_, kNoTime);
    append_clip(batch.duration, shown.frames.duration, frames_, kNoTime);
    append_clip(batch.index, shown.frames.index, frames_, std::int64_t{-1});
    append_clip(batch.damaged, shown.frames.damaged, frames_, false);
    batch.crop.push_back(shown.crop);
    batch.flipped.push_back(shown.flipped);
    batch.source.push_back(slot.source);
    batch.valid.push_back(read[entry] && !slot.padding);
    batch.view.push_back(slot.view);
    batch.labels.push_back(slot.label);
  }
  if (geometry_->picture.pixels == Pixels::Yuv) {
    batch.planes = tensors_;
  } else {
    batch.data = tensors_.front();
  }
  if (settings_.clips.audio) add_sound(batch, read, *settings_.clips.audio);
  return batch;
}

void PendingPart::add_sound(Batch& batch, const std::vector<bool>& read,
                            const ClipAudio& format) const {
  for (std::size_t entry = 0; entry < slots.size(); ++entry) {
    const SlotRecord& slot = slots[entry];
    const bool heard = read[entry] && slot.sound.defined();
    batch.audio_length.push_back(heard ? slot.sound_offset + slot.sound.shape()[1] : 0);
  }
  const Shape shape{std::ssize(slots), format.channels, std::ranges::max(batch.audio_length)};
  check_byte_limit("", bytes_in({{DType::Float32, shape}}), settings_.options.byte_limit);
  batch.audio = Tensor::empty(DType::Float32, shape, settings_.options.allocator);
  auto* out = batch.audio.data_as<float>();
  std::fill_n(out, batch.audio.byte_count() / sizeof(float), 0.0F);
  for (std::size_t entry = 0; entry < slots.size(); ++entry) {
    const SlotRecord& slot = slots[entry];
    for (int channel = 0; channel < format.channels; ++channel, out += shape[2]) {
      if (batch.audio_length[entry] == 0) continue;
      std::copy_n(slot.sound[channel].data_as<float>(), slot.sound.shape()[1],
                  out + slot.sound_offset);
    }
  }
}

void PendingBatch::check() const {
  if (failure) std::rethrow_exception(failure);
  // Shapes come first, since which of two misfits went on to decode is a matter of timing.
  for (const auto& [name, part] : parts) part.check_shapes();
  for (std::int64_t entry = 0; entry < size; ++entry) {
    for (const auto& [name, part] : parts) {
      if (part.slots[entry].failure) std::rethrow_exception(part.slots[entry].failure);
    }
  }
}

const SkippedSource* PendingBatch::skip_of(std::int64_t entry) const {
  for (const auto& [name, part] : parts) {
    if (const auto& skipped = part.slots[entry].skipped) return &*skipped;
  }
  return nullptr;
}

NamedBatch PendingBatch::assemble() const {
  std::vector<bool> read(size);
  for (std::int64_t entry = 0; entry < size; ++entry) read[entry] = skip_of(entry) == nullptr;
  NamedBatch named;
  for (const auto& [name, part] : parts) named.emplace(name, part.assemble(read));
  return named;
}

}  // namespace surereel::detail::loader
