#include "av/video_parameters.h"

namespace surereel::detail {

Info describe_video(const av::Demuxer& probed, const VideoParameters& video) {
  using av::if_known;
  using av::if_positive;
  AVStream& stream = probed.stream();
  const AVCodecParameters& codec = *stream.codecpar;
  const av::PictureFormat& format = video.first_format;
  Info info;
  info.streams = av::describe_streams(probed.container());
  info.stream_index = stream.index;
  info.height = if_positive(format.upright_size().height);
  info.width = if_positive(format.upright_size().width);
  info.fps = info.streams[stream.index].fps;
  info.duration = info.streams[stream.index].duration;
  info.num_frames = if_positive(stream.nb_frames);
  info.codec = avcodec_get_name(codec.codec_id);
  if (const auto* pixels = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(codec.format))) {
    info.pixel_format = pixels->name;
    info.bit_depth = pixels->comp[0].depth;
  }
  const av::ColourTags tags =
      tags_in_force(video, av::tags_of(*stream.codecpar), correction_in(video.first_state));
  info.color_space = if_known(av_color_space_name(tags.matrix));
  info.color_range = if_known(av_color_range_name(tags.range));
  info.color_primaries = if_known(av_color_primaries_name(tags.primaries));
  info.color_transfer = if_known(av_color_transfer_name(tags.transfer));
  info.rotation = 90 * format.orientation.quarter_turns;
  info.mirrored = format.orientation.mirrored;
  const double aspect =
      av_q2d(av_guess_sample_aspect_ratio(&probed.container().context(), &stream, nullptr));
  info.pixel_aspect = if_positive(format.orientation.quarter_turns % 2 == 0 ? aspect : 1 / aspect);
  return info;
}

}  // namespace surereel::detail
