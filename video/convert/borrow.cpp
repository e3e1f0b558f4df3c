#include <fmt/core.h>

#include "av/handles.h"
#include "convert/cpu/converter.h"
#include "convert/pixel_format.h"
#include "surereel/error.h"

namespace surereel::detail {

std::vector<Tensor> borrow_planes(const AVFrame& picture) {
  const AVPixFmtDescriptor& descriptor = describe(picture.format);
  const PlanarFormat format = planar_format(picture);
  const std::shared_ptr<AVFrame> owner = av::share(picture);
  std::vector<Tensor> planes;
  for (int p = 0; p < format.plane_count(); ++p) {
    const AVComponentDescriptor& layout = descriptor.comp[p];
    const int stride = owner->linesize[layout.plane];
    const int size = format.sample_size();
    if (!is_yuv(descriptor) || !is_addressable(descriptor, p) || stride < 0 || stride % size != 0) {
      throw UnsupportedError(
          "", fmt::format("no tensor can view these {} planes; turn borrow off", descriptor.name));
    }
    const auto [height, width] = format.size_of_plane(p);
    planes.emplace_back(std::shared_ptr<void>(owner, owner->data[layout.plane] + layout.offset),
                        format.dtype(), Shape{height, width},
                        Shape{stride / size, layout.step / size});
  }
  return planes;
}

}  // namespace surereel::detail
