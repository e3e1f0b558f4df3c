#include "video_bench/sample_clip.h"

#include <sys/mman.h>

#include <cstdlib>
#include <stdexcept>
#include <system_error>

#include "av/dictionary.h"
#include "av/handles.h"
#include "video_bench/child.h"

namespace surereel::bench {
namespace {

constexpr Size kClipSize = {720, 1280};
constexpr int kClipRate = 30;
constexpr int kClipFrames = 150;

void check_encoding(int status) {
  if (status < 0)
    throw std::runtime_error("cannot make the sample clip: " + av::error_text(status));
}

/// Bands of ripples that slide at different speeds, so that there is motion to predict.
void paint(AVFrame& frame, int number) {
  const auto ripple = [](int position) { return std::abs((position & 127) - 64); };
  for (int plane = 0; plane < 3; ++plane) {
    const int shift = plane == 0 ? 0 : 1;
    const int width = frame.width >> shift;
    for (int y = 0; y < frame.height >> shift; ++y) {
      const int slide = number * (1 + (y << shift) / 90) + 40 * plane;
      std::uint8_t* row = frame.data[plane] + std::ptrdiff_t{y} * frame.linesize[plane];
      for (int x = 0; x < width; ++x) {
        const int u = x + (slide >> shift);
        const int grain = plane == 0 ? ((u >> 2) * (y >> 2) * 37) & 15 : 0;
        row[x] =
            static_cast<std::uint8_t>(64 + ripple(u) + ripple(y + number + 30 * plane) + grain);
      }
    }
  }
}

av::CodecContextPtr open_clip_encoder() {
  const AVCodec* codec = nullptr;
  for (const char* name : {"libx264", "libopenh264", "mpeg4"}) {
    if (codec == nullptr) codec = avcodec_find_encoder_by_name(name);
  }
  if (codec == nullptr) check_encoding(AVERROR_ENCODER_NOT_FOUND);
  av::CodecContextPtr encoder(av::allocated(avcodec_alloc_context3(codec)));
  encoder->height = kClipSize.height;
  encoder->width = kClipSize.width;
  encoder->pix_fmt = AV_PIX_FMT_YUV420P;
  encoder->time_base = {1, kClipRate};
  encoder->gop_size = 2 * kClipRate;
  encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER | AV_CODEC_FLAG_BITEXACT;
  // A fixed count and a fixed quality give the same bytes on every run.
  encoder->thread_count = 2;
  const bool x264 = std::string_view(codec->name) == "libx264";
  av::Dictionary settings(x264 ? av::OptionMap{{"preset", "superfast"}, {"crf", "26"}}
                               : av::OptionMap{{"b", "3000000"}});
  check_encoding(avcodec_open2(encoder.get(), codec, settings.address()));
  return encoder;
}

/// Not with VideoWriter, which needs a folder for its temporary file.
void encode_clip(const std::string& url, Progress& progress) {
  progress.total = kClipFrames;
  const av::CodecContextPtr encoder = open_clip_encoder();
  AVFormatContext* opened = nullptr;
  check_encoding(avformat_alloc_output_context2(&opened, nullptr, "mp4", nullptr));
  const av::Handle<AVFormatContext, avformat_free_context> output(opened);
  AVStream* stream = av::allocated(avformat_new_stream(opened, nullptr));
  stream->time_base = encoder->time_base;
  check_encoding(avcodec_parameters_from_context(stream->codecpar, encoder.get()));
  check_encoding(avio_open(&output->pb, url.c_str(), AVIO_FLAG_WRITE));
  const av::Handle<AVIOContext, avio_close> file(output->pb);
  check_encoding(avformat_write_header(opened, nullptr));

  const av::FramePtr frame = av::make_frame();
  frame->height = kClipSize.height;
  frame->width = kClipSize.width;
  frame->format = encoder->pix_fmt;
  check_encoding(av_frame_get_buffer(frame.get(), 0));
  const av::PacketPtr packet = av::make_packet();
  for (int number = 0; number <= kClipFrames; progress.done = number++) {
    check_encoding(av_frame_make_writable(frame.get()));
    paint(*frame, number);
    frame->pts = number;
    check_encoding(avcodec_send_frame(encoder.get(), number < kClipFrames ? frame.get() : nullptr));
    while (avcodec_receive_packet(encoder.get(), packet.get()) == 0) {
      packet->duration = 1;
      av_packet_rescale_ts(packet.get(), encoder->time_base, stream->time_base);
      check_encoding(av_interleaved_write_frame(opened, packet.get()));
    }
  }
  check_encoding(av_write_trailer(opened));
}

}  // namespace

std::filesystem::path make_sample_clip() {
  const int file = memfd_create("sample clip", MFD_CLOEXEC);
  if (file < 0)
    throw std::system_error(errno, std::generic_category(), "cannot make the sample clip");
  std::string path = "/proc/self/fd/" + std::to_string(file);
  // In a child, so that the encoder's memory is not counted in every later peak.
  (void)run_in_child("making a sample clip", [&](Progress& progress, const WarningHandler&) {
    encode_clip("file:" + path, progress);
    return Pass();
  });
  return path;
}

}  // namespace surereel::bench
