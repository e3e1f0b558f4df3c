#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/per_process.h"
#include "io/http/http_store.h"

namespace surereel::av {

/// Opens what a source names, by the rules that the source itself was opened by. An address is an
/// absolute path, an http, https or s3 URL, or a data: URI. Threads may share it.
class Links {
 public:
  /// A file, or some of one, whose bytes may already be on their way.
  struct Part {
    std::string address;
    std::optional<detail::ByteExtent> range{};
    std::optional<detail::http::Opening> opening{};
  };
  struct Document {
    std::string text;
    /// After any redirects, so what its own links are relative to.
    std::string address;
  };

  /// `home` is the source's own, if that is remote.
  Links(const Options& options, std::optional<detail::http::Settings> home);

  /// Throws UnsupportedError if it may not lead there: from a server to a local file, say.
  [[nodiscard]] static std::string resolve(const std::string& base, std::string_view link,
                                           const detail::Call& call);
  /// The address as FFmpeg must be told it. What FFmpeg makes of that, `resolve` understands.
  [[nodiscard]] static std::string as_url(const std::string& address);

  /// It does not wait.
  void fetch_ahead(Part& part, detail::Call& call) const;
  [[nodiscard]] detail::StorePtr open(Part& part, detail::Call& call) const;
  [[nodiscard]] Document read(const std::string& address, detail::Call& call) const;

  /// Each demuxer opens the parts afresh. This throws ReadError if one is not as it was before.
  void check_unchanged(const Part& part, std::optional<std::int64_t> size, std::string_view head,
                       const detail::Call& call) const;

 private:
  struct Seen {
    std::mutex mutex;
    /// A part's length and the checksum of its start, by the checksum of its address and range.
    std::map<std::uint64_t, std::pair<std::optional<std::int64_t>, std::uint64_t>> parts;
  };

  [[nodiscard]] detail::http::Settings settings_of(const std::string& address,
                                                   const detail::Call& call) const;

  StorageOptions storage_;
  std::optional<std::string> whitelist_;
  std::optional<detail::http::Settings> home_;
  mutable detail::PerProcess<Seen> seen_;
};

/// Runs `work` with a call of its own, so that a ReadError names the part as well as the source.
void on_part(const std::string& address, detail::Call& call,
             const std::function<void(detail::Call&)>& work);
/// Likewise for each read of a store.
[[nodiscard]] detail::StorePtr named_part(detail::StorePtr bytes, std::string address);

}  // namespace surereel::av
