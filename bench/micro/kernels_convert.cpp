// Whole pictures through the converter, beside libyuv and swscale. SUREREEL_MAX_ISA caps our
// target.
#include <benchmark/benchmark.h>
#include <libyuv/convert_argb.h>
#include <libyuv/scale.h>

#include <array>
#include <string>

#include "av/handles.h"
#include "convert/cpu/converter.h"

namespace surereel::convert_bench {
namespace {

constexpr Size k1080p{1080, 1920};
constexpr Size k720p{720, 1280};
constexpr Size kSmall{256, 340};
constexpr Size kModel{224, 224};

struct Input {
  Size size;
  AVPixelFormat format = AV_PIX_FMT_YUV420P;
  int quarter_turns = 0;
};

av::FramePtr noise(const Input& input) {
  av::FramePtr frame = av::make_frame();
  frame->format = input.format;
  frame->height = input.size.height;
  frame->width = input.size.width;
  if (av_frame_get_buffer(frame.get(), 64) < 0) throw std::bad_alloc();
  const bool deep = input.format == AV_PIX_FMT_YUV420P10LE;
  frame->color_trc = deep ? AVCOL_TRC_ARIB_STD_B67 : AVCOL_TRC_BT709;
  frame->chroma_location = AVCHROMA_LOC_LEFT;
  for (std::size_t i = 0; i < static_cast<std::size_t>(frame->buf[0]->size); ++i) {
    frame->buf[0]->data[i] = (i * 2654435761U >> 13) & (deep && i % 2 == 1 ? 3 : 255);
  }
  return frame;
}

template <class Work>
void time_each(benchmark::State& state, const Work& work) {
  for ([[maybe_unused]] auto turn : state) {
    work();
    benchmark::ClobberMemory();
  }
}

/// With `fresh`, each picture pays for a new converter and its filters.
void ours(benchmark::State& state, const Input& input, const PictureOptions& options, bool fresh) {
  const av::FramePtr frame = noise(input);
  const av::PictureFormat format{input.size, {input.quarter_turns}, input.format};
  const detail::TensorSpec spec = detail::output_specs(options, format).at(0);
  const Tensor out = Tensor::empty(spec.dtype, spec.shape);
  detail::Converter converter(options, format);
  time_each(state, [&] {
    if (fresh) converter = detail::Converter(options, format);
    converter.convert(*frame, std::array{out.data_as<std::byte>()});
  });
}

/// To packed RGB, with the flags that PyAV and torchcodec pass.
void swscale(benchmark::State& state, Size from, Size to) {
  const av::FramePtr frame = noise({from});
  const av::FramePtr out = noise({to, AV_PIX_FMT_RGB24});
  const av::ScalerPtr scaler(
      av::allocated(sws_getContext(from.width, from.height, AV_PIX_FMT_YUV420P, to.width, to.height,
                                   AV_PIX_FMT_RGB24, SWS_BILINEAR, nullptr, nullptr, nullptr)));
  time_each(state, [&] {
    sws_scale(scaler.get(), frame->data, frame->linesize, 0, from.height, out->data, out->linesize);
  });
}

/// To packed RGB. The box filter is libyuv's only one that antialiases.
void yuv_library(benchmark::State& state, Size from, Size to) {
  const av::FramePtr frame = noise({from});
  const av::FramePtr scaled = noise({to});
  const av::FramePtr out = noise({to, AV_PIX_FMT_RGB24});
  const AVFrame& in = *frame;
  const AVFrame& yuv = from == to ? in : *scaled;
  time_each(state, [&] {
    if (from != to) {
      libyuv::I420Scale(in.data[0], in.linesize[0], in.data[1], in.linesize[1], in.data[2],
                        in.linesize[2], from.width, from.height, yuv.data[0], yuv.linesize[0],
                        yuv.data[1], yuv.linesize[1], yuv.data[2], yuv.linesize[2], to.width,
                        to.height, libyuv::kFilterBox);
    }
    libyuv::I420ToRAW(yuv.data[0], yuv.linesize[0], yuv.data[1], yuv.linesize[1], yuv.data[2],
                      yuv.linesize[2], out->data[0], out->linesize[0], to.width, to.height);
  });
}

template <class... Arguments>
void add(const std::string& name, const Arguments&... arguments) {
  benchmark::RegisterBenchmark(("convert/" + name).c_str(), arguments...)
      ->Unit(benchmark::kMicrosecond);
}

PictureOptions for_model(Interpolation filter = Interpolation::Bilinear,
                         DType dtype = DType::Float32) {
  return {.size = kModel,
          .interpolation = filter,
          .dtype = dtype,
          .mean = {0.485F, 0.456F, 0.406F},
          .std = {0.229F, 0.224F, 0.225F}};
}

[[maybe_unused]] const bool kRegistered = [] {
  const auto add_ours = [](const std::string& name, const Input& input,
                           const PictureOptions& options) {
    add(name, ours, input, options, false);
  };
  for (const auto& [name, size] : std::array<std::pair<std::string, Size>, 3>{
           {{"1080p", k1080p}, {"720p", k720p}, {"small", kSmall}}}) {
    add_ours("native/" + name + "/surereel", {size}, {});
    add_ours("native/" + name + "/surereel_hwc", {size}, {.layout = Layout::HWC});
    add("native/" + name + "/libyuv", yuv_library, size, size);
    add("native/" + name + "/swscale", swscale, size, size);
    add_ours("model/" + name + "/surereel", {size}, for_model());
    add("model/" + name + "/surereel_fresh", ours, Input{size}, for_model(), true);
    add("model/" + name + "/libyuv", yuv_library, size, kModel);
    add("model/" + name + "/swscale", swscale, size, kModel);
  }
  const Input turned{k1080p, AV_PIX_FMT_YUV420P, 1};
  const Input deep{k1080p, AV_PIX_FMT_YUV420P10LE};
  add_ours("other/native_turned", turned, {});
  add_ours("other/native_flipped", {k1080p}, {.flip = true});
  add_ours("other/native_nv12", {k1080p, AV_PIX_FMT_NV12}, {});
  add_ours("other/native_bgra", {k1080p, AV_PIX_FMT_BGRA}, {});
  add_ours("other/native_10bit", deep, {});
  add_ours("other/native_float32", {k1080p}, {.dtype = DType::Float32});
  add_ours("other/native_tone_mapped", deep, {.tone_map = true});
  add_ours("other/model_turned", turned, for_model());
  add_ours("other/model_bicubic", {k1080p}, for_model(Interpolation::Bicubic));
  add_ours("other/model_float16", {k1080p}, for_model(Interpolation::Bilinear, DType::Float16));
  add_ours("other/model_uint8", {k1080p}, {.size = kModel});
  add_ours("other/model_10bit", deep, for_model());
  add_ours("other/model_tone_mapped", deep, {.size = kModel, .tone_map = true});
  return true;
}();

}  // namespace
}  // namespace surereel::convert_bench
