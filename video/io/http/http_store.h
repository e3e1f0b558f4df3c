#pragma once

#include "io/byte_store.h"
#include "io/http/settings.h"

namespace surereel::detail::http {

struct Opened {
  /// It cannot seek if the server has no ranges.
  StorePtr bytes;
  /// Where its redirects led.
  std::string target;
};

/// Only bytes within `window` are ever asked for, and the store ends where that does.
[[nodiscard]] Opened open_store(Settings settings, ByteExtent window, Call& call);

/// An S3 bucket's answer to a query, such as a page of its keys.
[[nodiscard]] std::string ask_bucket(const std::string& bucket, const std::string& query,
                                     const StorageOptions& storage, Call& call);

}  // namespace surereel::detail::http
