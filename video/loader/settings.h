#pragma once

#include <optional>
#include <vector>

#include "convert/cpu/converter.h"
#include "surereel/clip_options.h"
#include "surereel/options.h"
#include "surereel/source_list.h"

namespace surereel::detail::loader {

/// A loader's arguments, checked and restated for its threads. They never change.
struct Settings {
  /// Throws std::invalid_argument, naming the option.
  Settings(SourceList sources, const ClipOptions& clips, Options options);

  SourceList sources;
  ClipOptions clips;
  /// For each Video. With several crops it has no `center_crop`, since `window` takes its place.
  Options reading;
  std::optional<Size> window;
  /// Empty if it takes a video to tell.
  FrameSpecs fixed_specs;
  int requested_threads;
};

/// Throws LimitError.
void check_batch_bytes(const Settings& settings, const FrameSpecs& specs, std::int64_t clips,
                       const std::string& source);

}  // namespace surereel::detail::loader
