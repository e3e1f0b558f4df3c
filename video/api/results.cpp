#include "api/results.h"

#include <fmt/core.h>

#include <stdexcept>

#include "base/limits.h"

namespace surereel::detail {

void check_result_size(const Recipe& recipe, std::int64_t count, const Options& options,
                       const std::string& source) {
  check_byte_limit(source, bytes_in(recipe.specs()) * static_cast<double>(count),
                   options.byte_limit);
}

std::vector<Tensor> make_batch(const Recipe& recipe, std::int64_t count, const Tensor& out,
                               const Options& options, const std::string& source) {
  if (options.picture.borrow) {
    throw std::invalid_argument("borrow gives single frames only; a batch needs borrow=False");
  }
  if (!out.defined()) check_result_size(recipe, count, options, source);
  std::vector<Tensor> parts;
  for (const TensorSpec& spec : stacked(recipe.specs(), count, options.picture)) {
    if (!out.defined()) {
      parts.push_back(Tensor::empty(spec.dtype, spec.shape, options.allocator));
    } else if (options.picture.pixels == Pixels::Yuv) {
      throw std::invalid_argument("out is one tensor, and pixels=\"yuv\" gives one for each plane");
    } else if (spec_of(out) != spec || !out.is_contiguous()) {
      throw std::invalid_argument(
          fmt::format("out must be a contiguous {} tensor, not {}{}", to_string(spec),
                      out.is_contiguous() ? "" : "a strided ", to_string(spec_of(out))));
    } else {
      parts.push_back(out);
    }
  }
  return parts;
}

Frame make_frame(const AVFrame& picture, const Recipe& recipe, const Options& options, Call& call) {
  Frame frame;
  if (options.picture.borrow) {
    frame.planes = borrow_planes(picture);
  } else {
    check_result_size(recipe, 1, options, call.source());
    std::vector<Tensor> parts;
    Slot slot{};
    for (const TensorSpec& spec : recipe.specs()) {
      const Tensor part = Tensor::empty(spec.dtype, spec.shape, options.allocator);
      slot.parts.at(parts.size()) = part.data_as<std::byte>();
      parts.push_back(part);
    }
    recipe.apply(picture, slot, call);
    set_pixels(frame, std::move(parts), options);
  }
  ++call.counters().frames_delivered;
  return frame;
}

}  // namespace surereel::detail
