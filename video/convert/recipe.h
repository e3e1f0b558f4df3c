#pragma once

#include <array>
#include <optional>

#include "base/call.h"
#include "base/shelf.h"
#include "convert/cpu/converter.h"

namespace surereel::detail {

/// Where one converted picture goes: an address for each of its recipe's specs.
using Slot = std::array<std::byte*, 3>;

/// How the pictures of one stream become tensors. It never changes, so threads may share it.
class Recipe {
 public:
  /// `window` is a part of the result to keep in place of the whole. Throws MisfitError if the
  /// options do not fit the picture, and LimitError.
  Recipe(PictureOptions options, const av::PictureFormat& first, std::int64_t pixel_limit,
         const std::string& source, std::optional<Crop> window = {});

  [[nodiscard]] const FrameSpecs& specs() const noexcept { return specs_; }
  [[nodiscard]] Size output_size() const;

  void apply(const AVFrame& picture, const Slot& slot, Call& call) const;
  /// Cheaper than applying it twice.
  void copy(const Slot& from, const Slot& to) const;

 private:
  PictureOptions options_;
  av::PictureFormat first_;
  std::optional<Crop> window_;
  FrameSpecs specs_;
  /// They hold scratch rows, so each thread takes one.
  Shelf<Converter> converters_;
};

/// That of one row along the first axis of some contiguous tensors.
[[nodiscard]] Slot slot_in(const std::vector<Tensor>& parts, std::int64_t row);

}  // namespace surereel::detail
