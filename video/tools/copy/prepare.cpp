#include "tools/copy/prepare.h"

#include <fmt/core.h>

#include <cerrno>
#include <cmath>
#include <stdexcept>

#include "api/setup.h"
#include "os/descriptor.h"
#include "surereel/error.h"
#include "tools/copy/stamp.h"
#include "tools/copy/transcode.h"

namespace surereel {
namespace detail {
namespace {

namespace fs = std::filesystem;

/// Checks all that needs no reading. `work` takes the input, the decoder's settings and the call.
auto run_copying(const Source& source, const fs::path& destination, const CopyOptions& copy,
                 const Options& options, const Stop& stop, auto work) {
  validate_copy(copy);
  require_local(destination);
  static_cast<void>(video_choice(options));
  // By name, which a file object has too.
  const std::string& name = source.name();
  std::error_code missing;
  if (fs::equivalent(name, destination, missing)) {
    throw std::invalid_argument(name + ": a copy cannot replace its source; name another file");
  }
  Counters counters;
  Call call(name, options, stop, counters);
  return call.run([&] {
    const DecoderSettings settings = prepare_to_read(options, call);
    encoder_for_copy(copy, container_for_copy(destination), call);
    av::Input input = av::open_input(source, options, call);
    if (!input.seekable()) {
      throw UnsupportedError(name, "it cannot seek, so it cannot be copied; save it as a file");
    }
    return work(std::move(input), settings, call);
  });
}

bool prepare_file(const Source& source, const fs::path& destination, CopyOptions copy, bool in_tree,
                  const Options& options, const Stop& stop) {
  if (!copy.size) copy.size = defaults_for(Purpose::Sampling).size;
  const auto work = [&](av::Input input, const DecoderSettings& settings, Call& call) {
    const std::string stamp = stamp_for(input, copy, options, call);
    const std::optional<ExistingVideo> existing = inspect_existing(destination, call);
    if (existing && existing->whole && existing->stamp == stamp) return false;
    if (in_tree && existing && existing->stamp.empty()) {
      throw ReadError(call.source(),
                      fmt::format("its copy would replace {}, which prepare did not make; remove "
                                  "that, or name another folder",
                                  destination.string()),
                      EEXIST);
    }
    const auto index = open_index(std::move(input), options, settings, call);
    const FrameTable& table = index->table();
    const double origin = std::min(table.times.front(), 0.0);
    if (origin < 0) {
      call.warn(WarningCode::Copy, fmt::format("its times start below 0, so the copy's are all "
                                               "{:g} s later",
                                               -origin));
    }
    std::error_code error;
    if (in_tree) fs::create_directories(destination.parent_path(), error);
    if (error) throw_system_error(destination.parent_path().string(), error.value());
    transcode({index, {0, table.frame_count()}, origin, HUGE_VAL, Purpose::Sampling, stamp},
              destination, copy, settings, options, call);
    return true;
  };
  return run_copying(source, destination, copy, options, stop, work);
}

}  // namespace

void require_local(const fs::path& destination) {
  if (!std::holds_alternative<Source::Url>(Source::parse(destination.string()).origin())) return;
  throw std::invalid_argument("a copy cannot be written to a URL; name a local path");
}

bool prepare_in_tree(const Source& source, const fs::path& destination, const CopyOptions& copy,
                     const Options& options, const Stop& stop) {
  return prepare_file(source, destination, copy, true, options, stop);
}

}  // namespace detail

bool prepare(const Source& source, const std::filesystem::path& destination,
             const CopyOptions& copy, const Options& options, const Stop& stop) {
  return detail::prepare_file(source, destination, copy, false, options, stop);
}

void cut(const Source& source, const std::filesystem::path& destination,
         std::optional<double> start, std::optional<double> end, const CopyOptions& copy,
         const Options& options, const Stop& stop) {
  using namespace detail;
  if (!(start.value_or(-HUGE_VAL) < end.value_or(HUGE_VAL))) {
    throw std::invalid_argument("start and stop must be times, and start must be the earlier");
  }
  const auto work = [&](av::Input input, const DecoderSettings& settings, Call& call) {
    const auto index = open_index(std::move(input), options, settings, call);
    const FrameTable& table = index->table();
    const Segment frames = frames_between(table, start, end);
    if (frames.count == 0) {
      throw MisfitError(call.source(),
                        fmt::format("no frame starts in that range; they are from {:g} to {:g} s",
                                    table.times.front(), table.times.back()));
    }
    const FrameNumber last = frames.first + frames.count - 1;
    transcode({index, frames, table.times[frames.first],
               table.times[last] + table.duration_of(last), Purpose::Keeping},
              destination, copy, settings, options, call);
  };
  run_copying(source, destination, copy, options, stop, work);
}

}  // namespace surereel
