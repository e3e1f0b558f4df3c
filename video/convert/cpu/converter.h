#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "av/picture_format.h"
#include "base/tensor_spec.h"
#include "surereel/picture.h"
#include "surereel/tensor.h"

struct AVFrame;

namespace surereel::detail {

/// Throws std::invalid_argument, naming the option, for what is wrong whatever the picture.
void validate(const PictureOptions& options);

/// What one picture becomes: one tensor, or one a plane for `Pixels::Yuv`. It allocates no pixels.
/// Throws std::invalid_argument, naming the option, if the options do not fit the picture.
[[nodiscard]] FrameSpecs output_specs(const PictureOptions& options, const av::PictureFormat& first,
                                      const std::optional<Crop>& window = {});

/// Turns decoded pictures into tensors. One thread uses it at a time, and it is cheap to make.
class Converter {
 public:
  /// `first` is the stream's first picture; later ones of another size are scaled to it.
  Converter(const PictureOptions& options, const av::PictureFormat& first,
            const std::optional<Crop>& window = {});
  Converter(Converter&&) noexcept;
  Converter& operator=(Converter&&) noexcept;
  ~Converter();

  /// Writes contiguous tensors, one slot for each of `output_specs`, and no byte outside them; or
  /// with a `channel_stride`, channels that lie so many bytes apart.
  /// Throws UnsupportedError, with no source name, for a picture that FFmpeg cannot convert.
  void convert(const AVFrame& picture, std::span<std::byte* const> slots,
               std::ptrdiff_t channel_stride = 0);

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Views of the decoder's own planes, which hold a reference to them.
[[nodiscard]] std::vector<Tensor> borrow_planes(const AVFrame& picture);

}  // namespace surereel::detail
