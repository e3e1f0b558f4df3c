#include "api/option_table.h"

namespace surereel::detail {

std::vector<ReaderOption> reading_option_table(Options& options) {
  return {
      {"stream", &options.stream, "The N-th video stream, from 0, or video:best"},
      {"num_threads", &options.num_threads, "0 (default) is every core that the process may use"},
      {"on_damage", OptionChoice(options.on_damage, {"raise", "warn"})},
      {"timeout", &options.timeout, "Allowed for each call to the reader"},
      {"pixel_limit", &options.pixel_limit, "The most pixels in one picture", 1},
      {"byte_limit", &options.byte_limit, "The most bytes in one result", 1},
      {"follow_links", &options.follow_links, "Let a file open the files and URLs that it names"},
      {"ffmpeg_options", &options.ffmpeg_options, "For the demuxer, or a camera; may be repeated"},
      {"index_cache", &options.index_cache, "Keep the indexes that take a full scan here"},
      {"cache_bytes", &options.cache_bytes, "Decoded pictures kept for going backwards"},
      {"storage_options", &options.storage_options, "For http, https and s3; may be repeated"},
      {"clock", OptionChoice(options.clock, {"file", "start"})},
  };
}

std::vector<ReaderOption> picture_option_table(PictureOptions& picture) {
  return {
      {"rotate", &picture.rotate, "Ignore the file's rotation, mirroring and pixel aspect"},
      {"crop", &picture.crop, "Top, left, height and width, before resizing"},
      {"size", &picture.size, "The shorter side, or the height and width"},
      {"max_size", &picture.max_size, "A cap on the longer side", 1},
      {"interpolation", OptionChoice(picture.interpolation, {"bilinear", "bicubic", "nearest"})},
      {"center_crop", &picture.center_crop, "Keep the centre, after resizing"},
      {"flip", &picture.flip, "Left to right"},
      {"pixels", OptionChoice(picture.pixels, {"rgb", "bgr", "gray", "yuv", "rgba"})},
      {"borrow", &picture.borrow, "With yuv: the decoder's own planes, not copied"},
      {"tone_map", &picture.tone_map, "Map PQ and HLG to SDR (default, except for uint16 and yuv)"},
      {"dtype", OptionChoice(picture.dtype, dtype_words())},
      {"mean", &picture.mean, "Subtracted from floats"},
      {"std", &picture.std, "Divides floats"},
      {"layout", OptionChoice(picture.layout, {"CHW", "HWC", "CTHW"})},
      {"fit", OptionChoice(picture.fit, {"stretch", "cover", "contain"})},
      {"max_pixels", &picture.max_pixels, "Shrink to this area, keeping the aspect", 1},
      {"min_pixels", &picture.min_pixels, "Enlarge to this area, keeping the aspect", 1},
      {"multiple_of", &picture.multiple_of, "Round both sides to a multiple of this", 1},
  };
}

std::vector<std::string_view> dtype_words() {
  return {"uint8", "uint16", "float32", "float16", "bfloat16"};
}

}  // namespace surereel::detail
