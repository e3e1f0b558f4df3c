#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "io/http/curl.h"
#include "io/http/settings.h"

namespace surereel::detail::http {

class Transfer;

/// What tells one version of an object from another. Each is empty where the server gave none.
struct Version {
  std::optional<std::int64_t> size;
  std::string etag;
  std::string last_modified;
};

/// An object on a server, and what its answers have taught. Only the network's thread changes it.
struct Object {
  Settings settings;
  /// These two and `settings` do not change after the first good answer.
  std::optional<Version> version{};
  std::string first_target{};
  /// Whether it can be asked for from an offset, even though it is read forward.
  bool resumable = false;
  /// It is stored compressed, so its ranges are of no use.
  bool inflate = false;
  /// The server wants the URL's password as a digest.
  bool digest = false;
  /// Where its redirects led. While it is empty one transfer finds out, and the others wait.
  std::string target{};
  std::weak_ptr<Transfer> scout{};
  /// The cookies that its servers have set.
  ShareHandle jar{};
};

}  // namespace surereel::detail::http
