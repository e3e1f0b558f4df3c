#pragma once

#include "surereel/prepare.h"

namespace surereel::detail {

/// As `prepare`, for a destination that nobody named outright: its folders are made, and a video
/// that is there stays unless `prepare` made it.
bool prepare_in_tree(const Source& source, const std::filesystem::path& destination,
                     const CopyOptions& copy, const Options& options, const Stop& stop);

/// Or "s3://bucket/copies" would become a folder named "s3:".
void require_local(const std::filesystem::path& destination);

}  // namespace surereel::detail
