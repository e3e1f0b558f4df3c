#include "write/picture_painter.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "convert/cpu/kernels/dispatch.h"
#include "convert/pixel_format.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

/// Scales one channel of one row to span 0 to `white`. Grey stands for every colour.
template <class To>
void read_channel(const Tensor& picture, int y, int channel, std::uint32_t white, To* to,
                  std::ptrdiff_t step) {
  const Shape& strides = picture.strides();
  const std::int64_t width = picture.shape()[1];
  const std::int64_t first = y * strides[0] + (picture.shape()[2] > 1 ? channel * strides[2] : 0);
  const auto read = [&, stride = strides[1]]<class From>(const From* from) {
    constexpr std::uint32_t kWhite = std::numeric_limits<From>::max();
    for (std::int64_t x = 0; x < width; ++x) {
      to[x * step] = static_cast<To>((from[x * stride] * white + kWhite / 2) / kWhite);
    }
  };
  if (picture.dtype() == DType::UInt8) {
    read(picture.data_as<std::uint8_t>() + first);
  } else {
    read(picture.data_as<std::uint16_t>() + first);
  }
}

/// For grey or RGB, where each sample only moves. swscale would round some of them.
void store_samples(const Tensor& picture, AVFrame& out) {
  const AVPixFmtDescriptor& pixels = describe(out.format);
  // FFmpeg adds a component's bits to what is there.
  std::memset(out.buf[0]->data, 0, out.buf[0]->size);
  std::vector<std::uint16_t> row(out.width);
  for (int y = 0; y < out.height; ++y) {
    for (int c = 0; c < pixels.nb_components; ++c) {
      const std::uint32_t white = (1U << pixels.comp[c].depth) - 1;
      const bool alpha = pixels.nb_components % 2 == 0 && c + 1 == pixels.nb_components;
      if (alpha && picture.shape()[2] < 4) {
        std::ranges::fill(row, white);
      } else {
        read_channel(picture, y, c, white, row.data(), 1);
      }
      av_write_image_line(row.data(), out.data, out.linesize, &pixels, 0, y, c, out.width);
    }
  }
}

/// The same matrix that swscale would use.
kernels::Yuv8Matrix yuv8_matrix(const AVFrame& out) {
  // Its table has what limited-range Cr adds to red, and Cb to blue, times 2^16.
  const int* table = sws_getCoefficients(out.colorspace);
  const auto weight_by = [](int gain) { return 1 - gain * 224.0 / 255 / (2 << 16); };
  const kernels::Three<double> weights{
      weight_by(table[0]), 1 - weight_by(table[0]) - weight_by(table[1]), weight_by(table[1])};
  const bool full = out.color_range == AVCOL_RANGE_JPEG;
  // 1 makes up for the truncation of the three products.
  kernels::Yuv8Matrix matrix{.luma_offset =
                                 static_cast<std::uint16_t>((full ? 0 : 16 << 8) + 128 + 1)};
  for (int c = 0; c < 3; ++c) {
    matrix.luma.at(c) = std::lround(weights.at(c) * (full ? 255 : 219) / 255 * (1 << 16));
  }
  const long half = std::lround((full ? 255 : 224) / 255.0 * (1 << 14));
  for (const int own : {2, 0}) {
    kernels::Three<std::int16_t>& gains = matrix.chroma.at(own == 2 ? 0 : 1);
    gains.at(own) = static_cast<std::int16_t>(half);
    gains[1] = static_cast<std::int16_t>(
        -std::lround(static_cast<double>(half) * weights[1] / (1 - weights.at(own))));
    gains.at(2 - own) = static_cast<std::int16_t>(-half - gains[1]);
  }
  return matrix;
}

/// From 8-bit planes or packed rows, of an even size. Grey stands for every colour.
void paint_420(const Tensor& picture, AVFrame& out) {
  const Shape& strides = picture.strides();
  const std::int64_t channel_stride = picture.shape()[2] > 1 ? strides[2] : 0;
  const auto convert = kernels::dispatch().kernels.rgb8.to_420.at(strides[1] == 1 ? 0 : 1);
  const kernels::Yuv8Matrix matrix = yuv8_matrix(out);
  for (std::ptrdiff_t y = 0; y < out.height; y += 2) {
    kernels::RowPair rows;
    for (int each = 0; each < 2; ++each) {
      const std::uint8_t* red = picture.data_as<std::uint8_t>() + (y + each) * strides[0];
      rows.rgb.at(each) = {red, red + channel_stride, red + 2 * channel_stride};
      rows.luma.at(each) = out.data[0] + (y + each) * out.linesize[0];
      rows.chroma.at(each) = out.data[1 + each] + y / 2 * out.linesize[1 + each];
    }
    convert(rows, matrix, out.width);
  }
}

bool is_packed_rgb8(const Tensor& picture) {
  const Shape& strides = picture.strides();
  return picture.dtype() == DType::UInt8 && picture.shape()[2] == 3 && strides[1] == 3 &&
         strides[2] == 1;
}

av::ScalerPtr make_rgb_scaler(const AVFrame& rgb, const AVFrame& out, const std::string& name) {
  av::ScalerPtr scaler(av::allocated(sws_alloc_context()));
  const int full = out.color_range == AVCOL_RANGE_JPEG ? 1 : 0;
  const std::pair<const char*, int> settings[] = {
      {"srcw", out.width},        {"srch", out.height},
      {"src_format", rgb.format}, {"dstw", out.width},
      {"dsth", out.height},       {"dst_format", out.format},
      {"dst_range", full},        {"sws_flags", SWS_AREA | SWS_ACCURATE_RND},
  };
  for (const auto& [key, value] : settings) av_opt_set_int(scaler.get(), key, value, 0);
  if (sws_init_context(scaler.get(), nullptr, nullptr) < 0) {
    throw UnsupportedError(name,
                           fmt::format("FFmpeg cannot convert RGB to {}; choose another pix_fmt",
                                       describe(out.format).name));
  }
  const int* matrix = sws_getCoefficients(out.colorspace);
  sws_setColorspaceDetails(scaler.get(), matrix, 1, matrix, full, 0, 1 << 16, 1 << 16);
  return scaler;
}

}  // namespace

const AVFrame& PicturePainter::pack(const Tensor& picture, bool deep) {
  if (!rgb_) {
    av::FramePtr frame = av::make_frame();
    frame->height = static_cast<int>(picture.shape()[0]);
    frame->width = static_cast<int>(picture.shape()[1]);
    frame->format = deep ? AV_PIX_FMT_RGB48 : AV_PIX_FMT_RGB24;
    if (av_frame_get_buffer(frame.get(), 64) < 0) throw std::bad_alloc();
    rgb_ = std::move(frame);
  }
  const Shape& strides = picture.strides();
  const bool packed = is_packed_rgb8(picture);
  for (int y = 0; y < rgb_->height; ++y) {
    std::uint8_t* row = rgb_->data[0] + std::ptrdiff_t{y} * rgb_->linesize[0];
    if (packed)
      std::memcpy(row, picture.data_as<std::uint8_t>() + y * strides[0], 3UL * rgb_->width);
    for (int c = 0; c < 3 && !packed; ++c) {
      // On the way to Y'CbCr, swscale takes 16 bits for 8 and a fraction.
      if (deep) {
        read_channel(picture, y, c, 255 << 8, reinterpret_cast<std::uint16_t*>(row) + c, 3);
      } else {
        read_channel(picture, y, c, 255, row + c, 3);
      }
    }
  }
  return *rgb_;
}

void PicturePainter::paint(const Tensor& picture, AVFrame& out, const std::string& name) {
  if (out.format == AV_PIX_FMT_PAL8) return palette_.paint(pack(picture, false), out);
  const AVPixFmtDescriptor& pixels = describe(out.format);
  const Colour::Model model = planar_format(pixels, {}).colour.model;
  const std::int64_t channels = picture.shape()[2];
  const bool deep = picture.dtype() == DType::UInt16;
  const bool only_moves = model == Colour::Model::Rgb
                              ? deep || pixels.comp[0].depth > 8 || channels == 4
                              : model == Colour::Model::Gray && channels == 1;
  if (only_moves && has_plain_samples(pixels)) return store_samples(picture, out);
  if (out.format == AV_PIX_FMT_YUV420P && out.width % 2 == 0 && out.height % 2 == 0) {
    if (is_packed_rgb8(picture) || (!deep && picture.strides()[1] == 1))
      return paint_420(picture, out);
    const AVFrame& rgb = pack(picture, false);
    return paint_420({{std::shared_ptr<void>(), rgb.data[0]},
                      DType::UInt8,
                      {out.height, out.width, 3},
                      {rgb.linesize[0], 3, 1}},
                     out);
  }
  const AVFrame& rgb = pack(picture, deep && pixels.comp[0].depth > 8);
  if (!scaler_) scaler_ = make_rgb_scaler(rgb, out, name);
  sws_scale(scaler_.get(), rgb.data, rgb.linesize, 0, rgb.height, out.data, out.linesize);
}

}  // namespace surereel::detail
