#include "api/setup.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "api/clock.h"
#include "base/limits.h"
#include "convert/cpu/converter.h"
#include "os/threads.h"
#include "probe/gate.h"
#include "surereel/error.h"

namespace surereel::detail {

DecoderSettings prepare_to_read(const Options& options, Call& call) {
  validate_shared(options);
  validate(options.picture);
  const Clearance& clearance = require_safe_build();
  if (clearance.warning) call.warn(WarningCode::UnsafeBuild, *clearance.warning);
  return {.threads = options.num_threads,
          .pixel_limit = options.pixel_limit,
          .no_hevc_slice_threads = clearance.workarounds.no_hevc_slice_threads,
          .alpha = options.picture.pixels == Pixels::Rgba};
}

av::StreamChoice video_choice(const Options& options) {
  auto choice = av::StreamChoice::parse(options.stream);
  if (choice.type == "video") return choice;
  throw std::invalid_argument("stream must be a video stream; read audio with read_audio");
}

std::shared_ptr<const StreamIndex> open_index(av::Input input, const Options& options,
                                              const DecoderSettings& settings, Call& call,
                                              std::string_view saved) {
  auto index = std::make_shared<const StreamIndex>(IndexRequest{.input = std::move(input),
                                                                .choice = video_choice(options),
                                                                .decoder = settings,
                                                                .cache_folder = options.index_cache,
                                                                .saved = saved,
                                                                .clock = options.clock},
                                                   call);
  if (!saved.empty()) return index;
  const FrameTable& table = index->table();
  if (table.truncated) warn_truncated(call);
  if (index->has_edit_rate()) refuse_edit_rate(options, call);
  if (std::ranges::count(table.digests, kLostDigest) > 0) {
    call.warn(
        WarningCode::Damage,
        "some of its pictures do not decode; they keep their numbers, and asking for one raises");
  }
  return index;
}

Info describe_indexed(const StreamIndex& index, const av::Demuxer& probed) {
  Info info = describe_video(probed, index.video());
  const FrameTable& table = index.table();
  info.num_frames = table.frame_count();
  info.duration = table.end_time - table.times.front();
  info.pts_repaired = table.times_repaired;
  count_from(index.origin(), info.streams);
  // The header's rate is exact where times were rounded, but may also be plain wrong.
  const double measured = table.mean_fps();
  if (!info.fps || std::abs(*info.fps - measured) > 0.01 * measured) info.fps = measured;
  return info;
}

std::shared_ptr<const DecoderPool> make_pool(int threads) {
  return std::make_shared<const DecoderPool>(1 + (threads > 0 ? threads : usable_cores()));
}

void warn_truncated(Call& call) {
  call.warn(WarningCode::Truncated,
            "it is truncated, as an unfinished download is; every whole frame is given");
}

void refuse_edit_rate(const Options& options, Call& call) {
  const std::string cause = "its edit list plays it at another speed, which FFmpeg does not heed";
  if (options.on_damage == OnDamage::Warn) {
    return call.warn(WarningCode::EditRate, cause + "; its times are not those of a player");
  }
  throw UnsupportedError(call.source(), cause +
                                            R"(; ffmpeg_options={"ignore_editlist": 1} reads the )"
                                            "media as it is stored");
}

}  // namespace surereel::detail
