#pragma once

#include "api/option_table.h"
#include "surereel/clip_options.h"

namespace surereel::detail {

/// As `ReaderOption`, for the loader's own.
struct ClipOption {
  std::string_view name;
  std::variant<OptionChoice, bool*, int*, std::int64_t*, std::uint64_t*, double*,
               std::optional<double>*, std::pair<double, double>*, std::optional<ClipAudio>*>
      field;
};

/// The two ranges of `random_resized_crop` have rows only if it holds a value.
[[nodiscard]] std::vector<ClipOption> clip_option_table(ClipOptions& clips);

}  // namespace surereel::detail
