#pragma once

#include <functional>

#include "base/tensor_spec.h"
#include "surereel/clip.h"
#include "surereel/clip_options.h"
#include "surereel/options.h"
#include "surereel/source_list.h"

namespace surereel::detail::loader {

inline constexpr int kMostFramesInBatch = 1 << 24;

/// So many rows by number, or else a stream of them.
struct Rows {
  std::int64_t count = 0;
  std::function<Row(std::int64_t)> get{};
  Sequence<Row> stream{};
  /// They are known to be bare sources, so the options must say all the rest.
  bool whole_files = false;
  /// They were all given at the start, so no function of the caller's makes their files on the way.
  bool listed = false;
  /// Set if the order's items can be had only once, as a Python iterator's. The order starts with
  /// those that were drawn before and not dropped. This drops the oldest, once it is delivered.
  std::function<void()> drop_item{};
};

[[nodiscard]] Rows rows_of(SourceList sources);

/// A loader's arguments, checked. They never change.
struct Settings {
  /// Throws std::invalid_argument, naming the option.
  Settings(Rows all_rows, ClipOptions clip_options, Options reader_options);

  /// Whether it is the loader that shuffles and shards.
  [[nodiscard]] bool has_own_order() const {
    return !rows.stream && !clips.sampler && !clips.batch_sampler;
  }
  [[nodiscard]] std::int64_t views() const { return std::int64_t{clips.clips} * clips.crops; }
  [[nodiscard]] const PictureOptions& picture_of(const std::string& name) const {
    const auto own = clips.per_name.find(name);
    return own != clips.per_name.end() ? own->second.picture : options.picture;
  }

  Rows rows;
  ClipOptions clips;
  Options options;
};

/// Throws std::invalid_argument if its fields do not go together.
void check_clip(const Clip& clip, const ClipOptions& clips);
/// 0 if neither says.
[[nodiscard]] std::int64_t frames_in(const Clip& clip, const ClipOptions& clips);
/// Throws LimitError.
void check_batch_bytes(const Settings& settings, const FrameSpecs& specs, std::int64_t frames,
                       const std::string& source);

}  // namespace surereel::detail::loader
