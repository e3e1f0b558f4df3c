#include "tools/copy/prepare.h"

#include <fmt/core.h>

#include "api/overwrite_guard.h"
#include "tools/copy/copy_source.h"
#include "tools/copy/transcode.h"

namespace surereel {
namespace detail {

Copy prepare_file(const Source& source, const std::filesystem::path& destination, CopyOptions copy,
                  Naming naming, const Options& options, const Stop& stop) {
  if (copy.size == Extent()) copy.size = defaults_for(Purpose::Sampling).size.value_or(0);
  const auto work = [&](const std::filesystem::path& path, const DecoderSettings& settings,
                        Copy& result, Call& call) {
    OverwriteGuard({&path, 1}).check(source, options, call);
    CopySource opened(source);
    const Stamp stamp = stamp_for_prepare(opened.hashes(options, call), copy, options);
    if (const auto frames = frames_if_up_to_date(path, stamp, options, call)) {
      result.frames = *frames;
      return;
    }
    if (naming == Naming::Derived) require_replaceable(destination, call);
    const auto index = opened.index(options, settings, call);
    const FrameTable& table = index->table();
    const double origin = std::min(table.times.front(), 0.0);
    if (origin < 0) {
      call.warn(WarningCode::Copy, fmt::format("its times start below 0, so the copy's are all "
                                               "{:g} s later",
                                               -origin));
    }
    if (naming == Naming::Derived) make_folders_for(path);
    const Excerpt whole{{0, table.frame_count()}, table.times.front(), table.end_time, origin};
    result.frames = transcode({index, whole, Purpose::Sampling, stamp.text}, path, copy, settings,
                              options, call);
    result.made = true;
  };
  return run_copying(source, destination, copy, options, stop, work);
}

}  // namespace detail

bool prepare(const Source& source, const std::filesystem::path& destination,
             const CopyOptions& copy, const Options& options, const Stop& stop) {
  return detail::prepare_file(source, destination, copy, detail::Naming::Outright, options, stop)
      .made;
}

}  // namespace surereel
