#pragma once

#include <functional>

#include "base/tensor_spec.h"
#include "surereel/clip.h"
#include "surereel/clip_options.h"
#include "surereel/options.h"

namespace surereel::detail::loader {

inline constexpr int kMostFramesInBatch = 1 << 24;

/// So many rows by number, or else a stream of them.
struct Rows {
  std::int64_t count = 0;
  std::function<Row(std::int64_t)> get{};
  Sequence<Row> stream{};
  /// They are known to be bare sources, so the options must say all the rest.
  bool whole_files = false;
};

/// A loader's arguments, checked and restated for its threads. They never change.
struct Settings {
  /// Throws std::invalid_argument, naming the option.
  Settings(Rows all_rows, ClipOptions clip_options, Options options);

  /// Whether it is the loader that shuffles and shards.
  [[nodiscard]] bool has_own_order() const {
    return !rows.stream && !clips.sampler && !clips.batch_sampler;
  }

  Rows rows;
  ClipOptions clips;
  /// For each file. Its picture options neither cut nor size, which is for each clip's Framing.
  Options reading;
  PictureOptions picture;
  int requested_threads;
};

/// Throws std::invalid_argument if its fields do not go together.
void check_clip(const Clip& clip);
/// 0 if neither says.
[[nodiscard]] std::int64_t frames_in(const Clip& clip, const ClipOptions& clips);
/// Throws LimitError.
void check_batch_bytes(const Settings& settings, const FrameSpecs& specs, std::int64_t frames,
                       const std::string& source);

}  // namespace surereel::detail::loader
