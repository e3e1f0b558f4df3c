#pragma once

#include "io/byte_store.h"
#include "io/http/settings.h"
#include "io/read_ahead.h"

namespace surereel::detail::http {

struct Object;
class RangeBlock;

struct Opened {
  /// It cannot seek if the server has no ranges.
  StorePtr bytes;
  /// As its answers have corrected them: a bucket's region, say.
  Settings settings;
  /// Where its redirects led.
  Url target;
};

/// An object whose first bytes are on their way.
class Opening {
 public:
  /// Only bytes within `window` are ever asked for, and the store ends where that does.
  Opening(Settings settings, ByteExtent window, std::int64_t first_bytes, Call& call);
  Opening(Opening&&) noexcept;
  Opening& operator=(Opening&&) noexcept;
  ~Opening();

  /// Waits for the first answer.
  [[nodiscard]] Opened finish(Call& call) &&;

 private:
  std::shared_ptr<Object> object_;
  ByteExtent window_;
  ByteExtent head_;
  std::unique_ptr<RangeBlock> first_;
};

[[nodiscard]] Opened open_store(Settings settings, ByteExtent window, Call& call);

/// All of something small. If that breaks off, it is asked for afresh, since a listing or a live
/// playlist is not the same twice. `opened` is then the answer that was read.
[[nodiscard]] std::string read_document(Opened& opened, Call& call);

/// An S3 bucket's answer to a query, such as a page of its keys.
[[nodiscard]] std::string ask_bucket(const std::string& bucket, const std::string& query,
                                     const StorageOptions& storage, Call& call);

}  // namespace surereel::detail::http
