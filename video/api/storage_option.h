#pragma once

#include <string_view>

#include "surereel/options.h"

namespace surereel::detail {

/// Sets one of `storage_options` from text, as a command line gives it: "headers" takes one
/// "Name: value" each time, and a second "cert" is the first's key. Throws std::invalid_argument,
/// which never quotes the value.
void set_storage_option(StorageOptions& options, std::string_view key, std::string_view value);

}  // namespace surereel::detail
