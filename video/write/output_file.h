#pragma once

#include <optional>

#include "write/audio_encoder.h"
#include "write/picture_encoder.h"

namespace surereel::detail {

/// A file being written, with its encoders. It is discarded unless it is finished.
struct OutputFile {
  OutputFile(const std::filesystem::path& path, Size size, int channels,
             const WriterOptions& options, Call& call)
      : muxer(path), pictures(muxer, size, options, call) {
    if (channels > 0) audio.emplace(muxer, *options.sample_rate, channels, options.audio, call);
    muxer.start(call);
  }

  void finish(Call& call) {
    pictures.finish(call);
    if (audio) audio->finish(call);
    muxer.finish(call);
  }

  Muxer muxer;
  PictureEncoder pictures;
  std::optional<AudioEncoder> audio;
};

}  // namespace surereel::detail
