#include "write/output_file.h"

namespace surereel::detail {

OutputFile::OutputFile(const std::filesystem::path& path, const PictureEncoding& stream,
                       SoundSource* sound, const FileSettings& settings, Call& call)
    : muxer_(path), pictures_(muxer_, stream, call), sound_(sound) {
  if (sound != nullptr) sound->open(muxer_, call);
  av::OptionMap options;
  if (!settings.comment.empty()) {
    muxer_.set_comment(settings.comment);
    // A copy's comment is completed in the finished file, which would spoil Matroska's checksums.
    options["write_crc32"] = "0";
  }
  if (settings.index_first) options["movflags"] = "+faststart";
  if (stream.ticks_per_second > 0) {
    options["movie_timescale"] = options["video_track_timescale"] =
        std::to_string(stream.ticks_per_second);
  }
  muxer_.start(call, options);
}

void OutputFile::send(std::int64_t ticks, Call& call) {
  pictures_.send(ticks, call);
  catch_up_sound(call);
}

void OutputFile::catch_up_sound(Call& call) {
  if (sound_ == nullptr || std::exchange(sound_failed_, true)) return;
  sound_->write_until(pictures_.muxed_until(), call);
  sound_failed_ = false;
}

void OutputFile::finish(std::int64_t end, double sound_end, Call& call,
                        const std::function<void(const std::filesystem::path&)>& last_step) {
  pictures_.end_at(end, call);
  while (!pictures_.drain(call)) catch_up_sound(call);
  if (sound_failed_) {
    call.warn(WarningCode::Truncated, "its sound stops early, since reading that was cut short");
  } else if (sound_ != nullptr) {
    sound_->write_rest(sound_end, call);
  }
  if (sound_ != nullptr) sound_->flush(call);
  muxer_.finish(call, last_step);
}

}  // namespace surereel::detail
