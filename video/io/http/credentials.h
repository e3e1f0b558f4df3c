#pragma once

#include <memory>

#include "base/call.h"
#include "surereel/options.h"

namespace surereel::detail::http {

using CredentialsPtr = std::shared_ptr<const Credentials>;

/// The function's last answer. It is asked if it has given none, or if that one is `expired`: so
/// many requests that fail together ask it once.
[[nodiscard]] CredentialsPtr credentials_from(const CredentialsFunction& function,
                                              const CredentialsPtr& expired, Call& call);

}  // namespace surereel::detail::http
