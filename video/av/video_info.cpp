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
      tags_in_force(video.presentation, video.first_presentation, av::tags_of(*stream.codecpar));
  info.color_space = if_known(av_color_space_name(tags.matrix));
  info.color_range = if_known(av_color_range_name(tags.range));
  info.color_primaries = if_known(av_color_primaries_name(tags.primaries));
  info.color_transfer = if_known(av_color_transfer_name(tags.transfer));
  info.rotation = 90 * format.orientation.quarter_turns;
  info.mirrored = format.orientation.mirrored;
  if (const PixelAspect aspect = format.upright_pixel_aspect(); aspect.is_known()) {
    info.pixel_aspect = 1.0 * aspect.width / aspect.height;
  }
  // Of DV's formats only 720p is progressive, and its containers seldom say.
  const bool dv = codec.codec_id == AV_CODEC_ID_DVVIDEO && codec.field_order == AV_FIELD_UNKNOWN;
  info.interlaced = codec.field_order > AV_FIELD_PROGRESSIVE || video.first_state.field_coded ||
                    (dv && codec.height != 720);
  return info;
}

}  // namespace surereel::detail
