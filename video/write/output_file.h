#pragma once

#include <memory>
#include <string>

#include "write/picture_encoder.h"
#include "write/picture_painter.h"
#include "write/sound_source.h"

namespace surereel::detail {

struct FileSettings {
  std::string comment{};
  /// An MP4's index goes before its packets, which takes writing them twice.
  bool index_first = false;
};

/// A video being written, whether by a VideoWriter or as a copy. It is discarded unless it is
/// finished. After a call that was stopped, it can still be finished with what it was sent.
class OutputFile {
 public:
  /// `sound` may be null, and must otherwise outlive it.
  OutputFile(const std::filesystem::path& path, const PictureEncoding& stream, SoundSource* sound,
             const FileSettings& settings, Call& call);

  [[nodiscard]] const AVFrame& picture() const { return pictures_.picture(); }
  /// Another picture, to be filled in the encoder's own format.
  [[nodiscard]] AVFrame& new_picture() { return pictures_.new_picture(); }
  /// Or filled from a tensor, as `PicturePainter` takes it.
  void draw(const Tensor& picture, const Call& call) {
    painter_.paint(picture, new_picture(), call.source());
  }
  /// Shows the latest picture from this time on, and brings the sound up to it.
  void send(std::int64_t ticks, Call& call);
  [[nodiscard]] std::int64_t count() const noexcept { return pictures_.count(); }

  /// The last picture lasts until `end`, and carried sound until `sound_end`, in seconds. The file
  /// takes its place unless `last_step` throws when it is given the finished file.
  void finish(std::int64_t end, double sound_end, Call& call,
              const std::function<void(const std::filesystem::path&)>& last_step = {});

 private:
  void catch_up_sound(Call& call);

  Muxer muxer_;
  PicturePainter painter_;
  PictureEncoder pictures_;
  SoundSource* sound_;
  /// A call on it failed, so it has lost its place.
  bool sound_failed_ = false;
};

}  // namespace surereel::detail
