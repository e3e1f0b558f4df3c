#pragma once

#include "surereel/prepare.h"

namespace surereel::detail {

enum class Naming {
  /// The caller named the destination, so whatever is there may be replaced.
  Outright,
  /// It was worked out from the source's name. Its folders are made, and only an untouched copy is
  /// replaced.
  Derived,
};

Copy prepare_file(const Source& source, const std::filesystem::path& destination, CopyOptions copy,
                  Naming naming, const Options& options, const Stop& stop);

}  // namespace surereel::detail
