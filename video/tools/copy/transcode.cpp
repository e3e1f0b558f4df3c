#include "tools/copy/transcode.h"

#include <fmt/core.h>

#include <cmath>

#include "surereel/error.h"
#include "tools/copy/in_order.h"
#include "tools/copy/picture_copier.h"
#include "tools/copy/sound_copier.h"

namespace surereel::detail {
namespace {

/// Matroska, and an MP4's start before FFmpeg 5, keep times to a millisecond.
constexpr double kTimeTolerance = 0.00105;

void check_copy(const std::filesystem::path& path, const Timeline& timeline,
                const DecoderSettings& settings, Call& call) {
  const StreamIndex index(
      {av::open_input(path, {}, call), av::StreamChoice::parse("video"), settings}, call);
  const std::vector<double>& times = index.table().times;
  const auto refuse = [&](const std::string& fault) {
    throw UnsupportedError(call.source(), fmt::format("its copy was discarded, since {}; try "
                                                      "another codec or container",
                                                      fault));
  };
  if (times.size() != timeline.frames.size()) {
    refuse(fmt::format("it has {} frames and not {}", times.size(), timeline.frames.size()));
  }
  for (std::size_t place = 0; place < times.size(); ++place) {
    if (std::abs(times[place] - timeline.seconds_at(place)) <= kTimeTolerance) continue;
    refuse(fmt::format("it has frame {} at {:.4f} s and not {:.4f} s", place, times[place],
                       timeline.seconds_at(place)));
  }
}

/// Turns a probed demuxer to the sound, if there is any that can be decoded.
bool choose_sound(av::Demuxer& demuxer, Call& call) {
  const auto choice = av::StreamChoice::parse("audio");
  const AVStream* stream = av::find_stream(demuxer.container(), choice);
  if (stream == nullptr) return false;
  if (avcodec_find_decoder(stream->codecpar->codec_id) == nullptr) {
    call.warn(WarningCode::Copy, "this FFmpeg cannot decode its sound, so the copy has none");
    return false;
  }
  demuxer.choose(choice, call.source());
  return true;
}

}  // namespace

void transcode(const Transcoding& job, const std::filesystem::path& destination,
               const CopyOptions& copy, DecoderSettings settings, const Options& options,
               Call& call) {
  const StreamIndex& index = *job.index;
  const ThreadLease threads(settings.threads);
  settings.threads = threads.count();
  Muxer muxer(destination);
  const AVCodec& encoder = encoder_for_copy(copy, muxer.container(), call);
  const std::unique_ptr<av::Demuxer> probed = index.open_demuxer(av::Probing::Always, call);

  // MPEG-4 stores its clock in 16 bits.
  const int finest = encoder.id == AV_CODEC_ID_MPEG4 ? 60'000 : 120'000;
  const Timeline timeline =
      plan_timeline(index.table(), job.frames, job.origin, copy.fps,
                    clock_for(index.table(), index.video().time_base, finest));
  const av::PictureFormat& format = index.video().first_format;
  const int least_side = std::string_view(encoder.name) == "libopenh264" ? 16 : 2;
  const PicturePlan plan{
      .encoder = encoder,
      .encoding = encoding_for(encoder, job.purpose, copy),
      .timeline = timeline,
      .source = format,
      .size = size_of_copy(format.upright_size(), copy.size, least_side),
      .pixel_aspect = describe_video(*probed, index.video()).pixel_aspect.value_or(0),
      .tone_map = copy.tone_map,
      // An encoder's threads spend part of their time waiting for each other.
      .threads = threads.count() * 3 / 2,
      .pixel_limit = options.pixel_limit};

  std::optional<SoundCopier> sound;
  if (copy.audio && choose_sound(*probed, call)) {
    sound.emplace(*probed, job.origin, job.sound_end, options, call);
  }
  std::optional<PictureCopier> pictures;
  const PictureSink write = [&](std::size_t place, const AVFrame& picture) {
    if (!pictures) {
      pictures.emplace(muxer, plan, picture, call);
      if (sound) sound->open(muxer, job.purpose, copy, call);
      if (!job.comment.empty()) muxer.set_comment(job.comment);
      const std::string clock = std::to_string(timeline.ticks_per_second);
      muxer.start(call, {{"movflags", "+faststart"},
                         {"movie_timescale", clock},
                         {"video_track_timescale", clock}});
    }
    pictures->write(place, picture, call);
    if (sound) sound->write_until(timeline.seconds_at(place + 1), call);
    if (copy.on_progress)
      copy.on_progress((place + 1.0) / static_cast<double>(timeline.frames.size()));
  };
  decode_in_order(job.index, timeline.frames, settings, options, write, call);
  pictures->finish(call);
  if (sound) sound->finish(call);
  muxer.finish(
      call, [&](const std::filesystem::path& path) { check_copy(path, timeline, settings, call); });
}

}  // namespace surereel::detail
