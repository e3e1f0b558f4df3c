#pragma once

#include <optional>

#include "io/http/redirects.h"
#include "io/http/settings.h"
#include "io/http/versions.h"

namespace surereel::detail::http {

/// An object on a server, and what its answers have taught. Only the network's thread changes it.
struct Object {
  /// This, `first_target` and the first version do not change after the first good answer.
  Settings settings;
  Url first_target{};
  std::optional<Versions> versions{};
  Redirects redirects{};
  /// Whether the server takes ranges.
  bool takes_ranges = false;
  /// It is stored compressed, so its ranges are of no use.
  bool inflate = false;
  /// The server wants the URL's password as a digest.
  bool digest = false;

  [[nodiscard]] std::optional<std::int64_t> size() const {
    return versions ? versions->first().size : std::nullopt;
  }
};

}  // namespace surereel::detail::http
