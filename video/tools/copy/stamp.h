#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "av/container.h"
#include "surereel/prepare.h"

// A prepared copy's comment says what it was made from, and how, so that it need not be made twice.
namespace surereel::detail {

/// The input must be able to seek.
[[nodiscard]] std::string stamp_for(const av::Input& source, const CopyOptions& copy,
                                    const Options& options, Call& call);

/// Empty if `prepare` did not make it.
[[nodiscard]] std::string stamp_in(const av::Container& container);

struct ExistingVideo {
  std::string stamp;
  bool whole = false;
};

/// Nothing if no video is there.
[[nodiscard]] std::optional<ExistingVideo> inspect_existing(const std::filesystem::path& path,
                                                            Call& call);

}  // namespace surereel::detail
