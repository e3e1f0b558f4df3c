// The control for ./dev matrix: converts a picture to tightly packed RGB, as most programs do.
// Rows of 340 pixels are not 16-byte aligned, which FFmpeg 4.3.0 and 4.3.1 answer with SIGSEGV.

#include <cstdint>
#include <vector>

extern "C" {
#include <libswscale/swscale.h>
}

int main() {
  constexpr int kWidth = 340;
  constexpr int kHeight = 256;
  // The spare row takes the overrun that later versions have, which is another fault.
  const std::vector<std::uint8_t> plane(std::size_t{kWidth} * (kHeight + 1), 128);
  std::vector<std::uint8_t> rgb(plane.size() * 3);

  const std::uint8_t* const source[4] = {plane.data(), plane.data(), plane.data()};
  const int source_strides[4] = {kWidth, kWidth / 2, kWidth / 2};
  std::uint8_t* const destination[4] = {rgb.data()};
  const int destination_strides[4] = {kWidth * 3};

  SwsContext* context = sws_getContext(kWidth, kHeight, AV_PIX_FMT_YUV420P, kWidth, kHeight,
                                       AV_PIX_FMT_RGB24, SWS_BILINEAR, nullptr, nullptr, nullptr);
  const int rows =
      sws_scale(context, source, source_strides, 0, kHeight, destination, destination_strides);
  sws_freeContext(context);
  return rows == kHeight ? 0 : 1;
}
