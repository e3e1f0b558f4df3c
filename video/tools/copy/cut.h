#pragma once

#include <functional>
#include <string>

#include "tools/copy/copy_batch.h"

namespace surereel::detail {

/// What messages call a clip.
using RowNamer = std::function<std::string(std::size_t row)>;

/// As `cut_all`.
std::vector<Copy> cut_rows(const std::vector<Clip>& clips,
                           const std::vector<std::filesystem::path>& paths, const RowNamer& name_of,
                           const CopyOptions& copy, const RowOptions& batch, const Options& options,
                           const Stop& stop);

}  // namespace surereel::detail
