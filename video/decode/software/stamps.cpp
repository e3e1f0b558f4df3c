#include "decode/software/stamps.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "av/compat.h"

namespace surereel::detail {
namespace {

/// In range as samples of any depth, since a decoder may look them up in a table.
constexpr std::array<std::uint8_t, 8> kStamp{0xE7, 0, 0x19, 1, 0xB3, 0, 0x6D, 1};
/// The lowest row of blocks that HEVC and VP8 have.
constexpr int kRowsApart = 16;

/// Places count from the start of the memory, which cropping does not move.
template <typename Visit>
void for_each_place(const AVFrame& picture, int height, int width, Visit visit) {
  const int row_bytes = av_image_get_linesize(static_cast<AVPixelFormat>(picture.format), width, 0);
  const std::ptrdiff_t column = row_bytes - std::ssize(kStamp);
  for (std::ptrdiff_t row = height - 1; row >= 0 && column >= 0; row -= kRowsApart) {
    visit(picture.buf[0]->data + row * picture.linesize[0] + column);
  }
}

int get_stamped_buffer(AVCodecContext* context, AVFrame* frame, int flags) {
  const int status = avcodec_default_get_buffer2(context, frame, flags);
  if (status < 0) return status;
  for_each_place(*frame, std::min(context->height, frame->height),
                 std::min(context->width, frame->width),
                 [](std::uint8_t* place) { std::ranges::copy(kStamp, place); });
  return status;
}

}  // namespace

void stamp_pictures_of(AVCodecContext& context) {
  context.get_buffer2 = get_stamped_buffer;
  av::declare_thread_safe_callbacks(context);
}

bool has_stamp(const AVFrame& picture) {
  bool found = false;
  for_each_place(picture, picture.height, picture.width, [&](const std::uint8_t* place) {
    found = found || std::equal(kStamp.begin(), kStamp.end(), place);
  });
  return found;
}

}  // namespace surereel::detail
