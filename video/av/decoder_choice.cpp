#include "av/decoder_choice.h"

#include <fmt/core.h>

#include "av/handles.h"
#include "surereel/error.h"

namespace surereel::av {

const AVCodec& require_decoder(AVCodecID codec, const std::string& source) {
  if (const AVCodec* decoder = software_decoder(codec)) return *decoder;
  throw UnsupportedError(source, fmt::format("the loaded FFmpeg has no software decoder for its "
                                             "codec ({}); `video-bench doctor` lists those it has",
                                             avcodec_get_name(codec)));
}

void open_decoder(AVCodecContext& context, const std::string& source) {
  const AVCodec* codec = context.codec;  // a failure clears it
  errno = 0;
  if (const int status = avcodec_open2(&context, codec, nullptr); status < 0) {
    throw_if_out_of_memory();
    throw FormatError(source, fmt::format("the {} decoder refuses its parameters ({}); the header "
                                          "may be damaged",
                                          codec->name, error_text(status)));
  }
}

}  // namespace surereel::av
