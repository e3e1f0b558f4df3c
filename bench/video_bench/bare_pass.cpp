#include <cerrno>
#include <stdexcept>

#include "av/decoder_choice.h"
#include "av/dictionary.h"
#include "av/handles.h"
#include "os/threads.h"
#include "probe/gate.h"
#include "video_bench/pass.h"

namespace surereel::bench {
namespace {

/// Gives each step the time that surereel gives each call.
struct StepTimer {
  std::optional<Seconds> allowed;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

  static int expired(void* self) {
    const auto& timer = *static_cast<const StepTimer*>(self);
    return timer.allowed && std::chrono::steady_clock::now() - timer.start > *timer.allowed ? 1 : 0;
  }
};

void check_bare(int status) {
  if (status < 0) throw std::runtime_error(av::error_text(status));
}

int open_only_the_first(AVFormatContext* context, AVIOContext** io, const char* url, int flags,
                        AVDictionary** options) {
  if (context->pb != nullptr) return AVERROR(EPERM);
  return avio_open2(io, url, flags, &context->interrupt_callback, options);
}

av::InputPtr open_plainly(const Source& source, const Options& options, StepTimer& timer) {
  const auto* url = std::get_if<Source::Url>(&source.origin());
  const std::string address =
      url != nullptr ? url->text
                     : "file:" + std::get<std::filesystem::path>(source.origin()).string();
  av::Dictionary settings(options.ffmpeg_options);
  settings.set("pattern_type", "none");  // or a picture named "100%d.png" is a list of others

  AVFormatContext* context = av::allocated(avformat_alloc_context());
  context->interrupt_callback = {StepTimer::expired, &timer};
  if (url == nullptr && !options.follow_links) context->io_open = open_only_the_first;
  check_bare(avformat_open_input(&context, address.c_str(), nullptr, settings.address()));
  av::InputPtr input(context);
  check_bare(avformat_find_stream_info(context, nullptr));
  return input;
}

av::CodecContextPtr open_plain_decoder(const AVStream& stream, int threads) {
  const AVCodec* codec = av::software_decoder(stream.codecpar->codec_id);
  av::CodecContextPtr decoder(av::allocated(avcodec_alloc_context3(codec)));
  check_bare(avcodec_parameters_to_context(decoder.get(), stream.codecpar));
  decoder->pkt_timebase = stream.time_base;
  decoder->thread_count = threads > 0 ? threads : detail::usable_cores();
  if (detail::require_safe_build().workarounds.no_hevc_slice_threads &&
      decoder->codec_id == AV_CODEC_ID_HEVC) {
    decoder->thread_type = FF_THREAD_FRAME;
  }
  check_bare(avcodec_open2(decoder.get(), codec, nullptr));
  return decoder;
}

}  // namespace

Pass bare_pass(const Source& source, const Options& options, const Pass& ours, Progress& progress) {
  progress.total = ours.frames;
  Stopwatch watch(progress);
  StepTimer timer{options.timeout};
  const av::InputPtr input = open_plainly(source, options, timer);
  const std::span streams(input->streams, input->nb_streams);
  const int index = ours.subject.stream_index;
  if (index >= std::ssize(streams)) check_bare(AVERROR_STREAM_NOT_FOUND);
  for (AVStream* stream : streams) {
    if (stream->index != index) stream->discard = AVDISCARD_ALL;
  }
  const av::CodecContextPtr decoder = open_plain_decoder(*streams[index], options.num_threads);
  watch.opened();

  const av::PacketPtr packet = av::make_packet();
  const av::FramePtr frame = av::make_frame();
  for (bool ended = false; !ended && watch.frames() < ours.frames; av_packet_unref(packet.get())) {
    timer.start = std::chrono::steady_clock::now();
    ended = av_read_frame(input.get(), packet.get()) < 0;
    if (!ended && packet->stream_index != index) continue;
    // A damaged packet is passed over, as a player would.
    avcodec_send_packet(decoder.get(), ended ? nullptr : packet.get());
    while (watch.frames() < ours.frames && avcodec_receive_frame(decoder.get(), frame.get()) == 0) {
      av_frame_unref(frame.get());
      watch.delivered(1);
    }
  }
  if (watch.frames() == 0) throw std::runtime_error("it gave no frames");
  return watch.stop();
}

}  // namespace surereel::bench
