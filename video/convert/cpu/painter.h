#pragma once

#include <optional>
#include <span>
#include <variant>

#include "convert/cpu/float_pass.h"
#include "convert/cpu/frame_layout.h"
#include "convert/cpu/native_pass.h"
#include "convert/cpu/resize_pass.h"
#include "convert/cpu/yuv_pass.h"

namespace surereel::detail {

/// Takes planes to a frame of one or three channels, by the pass that suits their format.
class Painter {
 public:
  /// `yuv` is the format of the planes to give, for `Pixels::Yuv`.
  Painter(PictureOptions options, const Geometry& geometry, std::optional<PlanarFormat> yuv = {});

  void paint(const PlanarPicture& picture, std::span<std::byte* const> slots,
             std::ptrdiff_t channel_stride);

 private:
  void plan(const PlanarFormat& format);

  PictureOptions options_;
  Geometry geometry_;
  FrameLayout layout_;
  std::optional<PlanarFormat> yuv_;
  PlanarFormat planned_for_;
  std::optional<std::variant<NativePass, ResizePass, FloatPass, YuvPass>> pass_;
};

}  // namespace surereel::detail
