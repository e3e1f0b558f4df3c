#pragma once

#include <memory>
#include <string>

namespace surereel::detail {

/// Closed when its last owner lets go.
using Descriptor = std::shared_ptr<const int>;

/// Takes the result of a call such as `open`, and throws ReadError if that failed.
[[nodiscard]] Descriptor own_descriptor(int result, const std::string& source);

/// Throws the ReadError that `error_number` stands for, with what to do about it.
[[noreturn]] void throw_system_error(const std::string& source, int error_number);

}  // namespace surereel::detail
