#pragma once

#include <span>
#include <vector>

#include "av/colour_tags.h"
#include "base/call.h"
#include "base/shelf.h"
#include "convert/cpu/converter.h"
#include "decode/software/software_decoder.h"
#include "surereel/frame.h"

namespace surereel::detail {

/// Makes results from the pictures of one stream, within the limits. It is thread-safe.
class Delivery {
 public:
  /// Throws MisfitError if the options do not fit the picture. They must outlive it.
  Delivery(const Options& options, const av::PictureFormat& first, const std::string& source);

  /// A frame with only its pixels and its damage flag set.
  [[nodiscard]] Frame single(const Picture& picture, Call& call) const;

  [[nodiscard]] double frame_bytes() const noexcept { return frame_bytes_; }
  /// Throws LimitError if so many frames are too many for one result.
  void check_batch(std::int64_t count, const std::string& source) const;
  /// One tensor for each part of a frame, with a leading axis; `out` itself if that is defined.
  [[nodiscard]] std::vector<Tensor> batch(std::int64_t count, const Tensor& out,
                                          const std::string& source) const;
  /// Converts into the first of these rows of a batch, and copies that to the others.
  void write(const Picture& picture, const std::vector<Tensor>& batch,
             std::span<const std::int64_t> rows, Call& call) const;

  /// Sets `data` or `planes` of a Frame or Frames.
  void place(std::vector<Tensor> parts, auto& result) const {
    if (options_.picture.pixels == Pixels::Yuv) {
      result.planes = std::move(parts);
    } else {
      result.data = std::move(parts.front());
    }
  }

 private:
  void convert(const AVFrame& picture, std::span<std::byte* const> slots, Call& call) const;

  const Options& options_;
  av::PictureFormat first_;
  FrameSpecs specs_;
  double frame_bytes_ = 0;
  Shelf converters_{Shelf::kProcessCapacity};
};

}  // namespace surereel::detail
