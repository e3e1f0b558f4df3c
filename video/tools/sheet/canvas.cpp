#include "tools/sheet/canvas.h"

#include <algorithm>

#include "av/codec_context.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

constexpr std::string_view kFontLetters = "0123456789#-.:";
constexpr std::array<std::string_view, Canvas::kLetter.height> kFontRows = {
    " ###    #    ###  ####     #  #####  ###  #####  ###   ###   # #                    ",
    "#   #  ##   #   #     #   ##  #     #         # #   # #   #  # #                    ",
    "#   #   #       #     #  # #  ####  #        #  #   # #   # #####               #   ",
    "#   #   #      #   ###  #  #      # ####     #   ###   ####  # #   ###              ",
    "#   #   #     #       # #####     # #   #   #   #   #     # #####                   ",
    "#   #   #    #        #    #  #   # #   #   #   #   #     #  # #                #   ",
    " ###   ###  ##### ####     #   ###   ###    #    ###   ###   # #          #         ",
};
static_assert(kFontRows.back().size() == kFontLetters.size() * Canvas::kLetter.width);

void check_png(int status) {
  if (status == AVERROR(ENOMEM)) throw std::bad_alloc();
  if (status < 0) {
    throw UnsupportedError("contact sheet", "this FFmpeg cannot write PNG (" +
                                                av::error_text(status) +
                                                "); install one that was built with zlib");
  }
}

}  // namespace

Canvas::Canvas(Size size, Rgb8 background) {
  frame_->height = size.height;
  frame_->width = size.width;
  frame_->format = AV_PIX_FMT_RGB24;
  if (av_frame_get_buffer(frame_.get(), 0) < 0) throw std::bad_alloc();
  fill({0, 0, size.height, size.width}, background);
}

void Canvas::fill(const Crop& area, Rgb8 colour) {
  const int bottom = std::min(area.top + area.height, frame_->height);
  const int right = std::min(area.left + area.width, frame_->width);
  for (std::ptrdiff_t y = std::max(area.top, 0); y < bottom; ++y) {
    for (std::ptrdiff_t x = std::max(area.left, 0); x < right; ++x) {
      std::copy(colour.begin(), colour.end(), frame_->data[0] + y * frame_->linesize[0] + x * 3);
    }
  }
}

void Canvas::write(std::string_view text, int top, int left, int scale, Rgb8 colour) {
  for (const char letter : text) {
    const std::size_t glyph = kFontLetters.find(letter);
    for (int y = 0; y < kLetter.height && glyph != std::string_view::npos; ++y) {
      for (int x = 0; x < kLetter.width; ++x) {
        if (kFontRows[y][glyph * kLetter.width + x] == ' ') continue;
        fill({top + y * scale, left + x * scale, scale, scale}, colour);
      }
    }
    left += kLetter.width * scale;
  }
}

std::string Canvas::to_png() const {
  const AVCodec* codec = avcodec_find_encoder(AV_CODEC_ID_PNG);
  if (codec == nullptr) check_png(AVERROR_ENCODER_NOT_FOUND);
  const av::CodecContextPtr encoder(av::allocated(avcodec_alloc_context3(codec)));
  encoder->log_level_offset = av::kQuietLogOffset;
  encoder->height = frame_->height;
  encoder->width = frame_->width;
  encoder->pix_fmt = AV_PIX_FMT_RGB24;
  encoder->time_base = {1, 1};
  // Notebooks keep the picture, and prediction makes footage smaller.
  av_opt_set(encoder->priv_data, "pred", "paeth", 0);
  check_png(avcodec_open2(encoder.get(), codec, nullptr));

  const av::PacketPtr packet = av::make_packet();
  check_png(avcodec_send_frame(encoder.get(), frame_.get()));
  check_png(avcodec_send_frame(encoder.get(), nullptr));
  check_png(avcodec_receive_packet(encoder.get(), packet.get()));
  return {reinterpret_cast<const char*>(packet->data), static_cast<std::size_t>(packet->size)};
}

}  // namespace surereel::detail
