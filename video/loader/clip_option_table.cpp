#include "loader/clip_option_table.h"

namespace surereel::detail {

std::vector<ClipOption> clip_option_table(ClipOptions& clips) {
  std::vector<ClipOption> table{
      {"frames", &clips.frames},
      {"stride", &clips.stride},
      {"fps", &clips.fps},
      {"whole_video", &clips.whole_video},
      {"batch_size", &clips.batch_size},
      {"start", OptionChoice(clips.start, {"random", "center", "spread"})},
      {"clips", &clips.clips},
      {"crops", &clips.crops},
      {"random_flip", &clips.random_flip},
      {"shuffle", &clips.shuffle},
      {"seed", &clips.seed},
      {"drop_last", &clips.drop_last},
      {"on_short", OptionChoice(clips.on_short, {"raise", "repeat_last", "skip"})},
      {"on_error", OptionChoice(clips.on_error, {"raise", "skip"})},
      {"rank", &clips.rank},
      {"world_size", &clips.world_size},
      {"prefetch", &clips.prefetch},
      {"within", &clips.within},
      {"tolerance", &clips.tolerance},
      {"audio", &clips.audio},
      {"keep_bytes", &clips.keep_bytes},
  };
  if (clips.random_resized_crop) {
    table.push_back({"random_resized_crop", &clips.random_resized_crop->scale});
    table.push_back({"crop_ratio", &clips.random_resized_crop->ratio});
  }
  return table;
}

}  // namespace surereel::detail
