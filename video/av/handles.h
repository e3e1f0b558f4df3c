#pragma once

#include <cerrno>
#include <memory>
#include <new>
#include <string>
#include <type_traits>

#include "av/ffmpeg.h"

namespace surereel::av {

/// Adapts FFmpeg's two styles of free function to a deleter.
template <auto Free>
struct Deleter {
  template <class T>
  void operator()(T* object) const noexcept {
    // In this order, since av_free's void* would take the pointer's address too.
    if constexpr (requires { Free(object); }) {
      Free(object);
    } else {
      Free(&object);
    }
  }
};

template <class T, auto Free>
using Handle = std::unique_ptr<T, Deleter<Free>>;

using FramePtr = Handle<AVFrame, av_frame_free>;
using PacketPtr = Handle<AVPacket, av_packet_free>;
using CodecContextPtr = Handle<AVCodecContext, avcodec_free_context>;
using ParametersPtr = Handle<AVCodecParameters, avcodec_parameters_free>;
using ParserPtr = Handle<AVCodecParserContext, av_parser_close>;
using InputPtr = Handle<AVFormatContext, avformat_close_input>;
using ScalerPtr = Handle<SwsContext, sws_freeContext>;
using ResamplerPtr = Handle<SwrContext, swr_free>;

/// FFmpeg's allocators return null when memory runs out.
template <class T>
T* allocated(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

/// For after a call that failed, with `errno` cleared before it. FFmpeg's own status does not tell:
/// it often calls a lack of memory invalid data, and an absurd size a lack of memory.
inline void throw_if_out_of_memory() {
  if (errno == ENOMEM) throw std::bad_alloc();
}

inline FramePtr make_frame() { return FramePtr(allocated(av_frame_alloc())); }
inline PacketPtr make_packet() { return PacketPtr(allocated(av_packet_alloc())); }

/// Another reference to the same pixels.
inline FramePtr share(const AVFrame& frame) { return FramePtr(allocated(av_frame_clone(&frame))); }

inline std::string error_text(int status) {
  std::string text(AV_ERROR_MAX_STRING_SIZE, '\0');
  av_strerror(status, text.data(), text.size());
  text.resize(text.find('\0'));
  return text;
}

}  // namespace surereel::av
