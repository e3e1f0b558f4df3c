#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "surereel/export.h"
#include "surereel/picture.h"
#include "surereel/stop.h"
#include "surereel/tensor.h"

namespace surereel {

enum class OnDamage { Raise, Warn };

/// What times count from.
enum class ClockOrigin {
  /// The file's own zero. A transport stream's first frame is seldom there.
  File,
  /// The first frame, as in a player; or the first sample, if there are no pictures.
  Start,
};

enum class WarningCode {
  Damage,
  Truncated,
  IndexCache,
  UnsafeBuild,
  Encoder,
  EditRate,
  Copy,
  Skipped
};

struct Warning {
  WarningCode code;
  /// Reads "source: cause".
  std::string message;
};

/// Runs on the caller's thread with no lock held.
using WarningHandler = std::function<void(const Warning&)>;

/// The default handler, which writes a line to standard error.
SUREREEL_API void print_warning(const Warning& warning);

/// What signs requests to S3. `token` is empty for keys that do not expire.
struct Credentials {
  std::string key{};
  std::string secret{};
  std::string token{};

  bool operator==(const Credentials&) const = default;
};

/// Holds a function that gives Credentials. Copies share its last answer, so it is asked once, and
/// again when the store says that they have expired. It may run on any thread, but never on two at
/// once, and what it throws reaches the caller as itself.
class SUREREEL_API CredentialsFunction {
 public:
  struct State;

  CredentialsFunction() = default;
  template <std::invocable Function>
  CredentialsFunction(Function function)  // NOLINT(google-explicit-constructor): as std::function
      : CredentialsFunction(std::move(function), nullptr) {}
  /// Two with one `identity` are equal. With none, only its copies are equal to it.
  CredentialsFunction(std::function<Credentials()> function, const void* identity);

  explicit operator bool() const noexcept { return state_ != nullptr; }
  bool operator==(const CredentialsFunction& other) const { return identity_ == other.identity_; }
  [[nodiscard]] State& state() const noexcept { return *state_; }

 private:
  std::shared_ptr<State> state_;
  const void* identity_ = nullptr;
};

/// How to reach http, https and s3 URLs, and which cameras to trust. Other sources ignore it.
struct StorageOptions {
  /// They go to the URL's own origin only, whatever the redirects.
  std::map<std::string, std::string> headers{};
  /// For 408, 429, 5xx and lost connections, within the call's timeout.
  int retries = 4;
  /// Check the server's certificate and its host name.
  bool verify = true;
  /// The authorities to trust in place of the system's.
  std::filesystem::path ca_file{};
  /// For S3. What is left empty comes from the usual AWS_* variables.
  std::string key{};
  std::string secret{};
  std::string token{};
  std::string region{};
  std::string endpoint_url{};
  /// Do not sign.
  bool anon = false;
  /// For S3 keys that expire, in place of `key`, `secret` and `token`.
  CredentialsFunction credentials{};
  /// Names the keys and the region to take from AWS's shared files.
  std::string profile{};
  /// A proxy's URL, or "" for none. Left unset, the variables mean what they mean to curl.
  std::optional<std::string> proxy{};
  /// The client's certificate, and its key if that is in a file of its own.
  std::filesystem::path cert_file{};
  std::filesystem::path key_file{};
  /// False reads forward in one request, as from a pipe.
  bool seekable = true;

  bool operator==(const StorageOptions&) const = default;
};

/// What every reader takes. Fields are only ever added at the end.
struct Options {
  /// "video" or "audio" is the first of that type, passing over a still picture or a track with no
  /// decoder if a later one is usable. "type:N" is the N-th, and "type:best" FFmpeg's choice, which
  /// heeds the default flag. Cover art is not video.
  std::string stream = "video";
  /// 0 draws on one budget for the process, set by the CPU affinity and the cgroup quota.
  int num_threads = 0;
  OnDamage on_damage = OnDamage::Raise;
  /// Allowed for each call.
  std::optional<Seconds> timeout{};
  /// The most pixels in one picture, before or after resizing. 8K video has 33 million.
  std::int64_t pixel_limit = std::int64_t{1} << 28;
  /// The most bytes in one result.
  std::int64_t byte_limit = std::int64_t{16} << 30;
  /// Let a local file or bytes open the files and URLs that it names, as a playlist does.
  bool follow_links = false;
  /// For the demuxer, and for a camera's protocol. An unknown one is an error.
  std::map<std::string, std::string> ffmpeg_options{};
  PictureOptions picture{};
  Allocator allocator{};
  WarningHandler on_warning = print_warning;
  /// A folder that keeps the indexes which took a full scan to make.
  std::optional<std::filesystem::path> index_cache{};
  /// Bounds the decoded pictures that a Video keeps for going backwards, and that a ClipLoader
  /// keeps for windows that overlap.
  std::int64_t cache_bytes = std::int64_t{256} << 20;
  StorageOptions storage_options{};
  /// For every time that goes in or comes out.
  ClockOrigin clock = ClockOrigin::File;
};

}  // namespace surereel
