#pragma once

#include <array>
#include <optional>

#include "base/call.h"
#include "base/shelf.h"
#include "convert/cpu/converter.h"

namespace surereel::detail {

/// Where one converted picture goes.
struct Slot {
  /// An address for each of its recipe's specs.
  std::array<std::byte*, 3> parts{};
  /// In bytes, where other frames lie between its channels; otherwise 0.
  std::ptrdiff_t channel_stride = 0;
};

/// How the pictures of one stream become tensors. It never changes, so threads may share it.
class Recipe {
 public:
  /// `window` is a part of the result to keep in place of the whole. Throws MisfitError if the
  /// options do not fit the picture, and LimitError.
  Recipe(PictureOptions options, const av::PictureFormat& first, std::int64_t pixel_limit,
         const std::string& source, std::optional<Crop> window = {});

  [[nodiscard]] const FrameSpecs& specs() const noexcept { return specs_; }
  [[nodiscard]] const PictureOptions& options() const noexcept { return options_; }
  [[nodiscard]] Size output_size() const;
  /// As `Geometry::shown`.
  [[nodiscard]] Crop shown() const;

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

/// The specs of so many frames together.
[[nodiscard]] FrameSpecs stacked(FrameSpecs specs, std::int64_t count,
                                 const PictureOptions& options);
/// That of one frame in contiguous tensors of such specs.
[[nodiscard]] Slot slot_in(const std::vector<Tensor>& parts, std::int64_t frame,
                           const PictureOptions& options);

}  // namespace surereel::detail
