#pragma once

#include <exception>
#include <memory>
#include <optional>

#include "stream/stream_index.h"
#include "tools/copy/stamp.h"

namespace surereel::detail {

/// The working directory as it is now, so that a path goes on meaning what it meant when it was
/// given.
class WorkingFolder {
 public:
  /// It stays as it was given, for messages, unless the process has moved.
  [[nodiscard]] std::filesystem::path anchor(const std::filesystem::path& path) const;
  [[nodiscard]] Source anchor_source(const Source& source) const;

 private:
  static std::filesystem::path now();

  std::filesystem::path folder_ = now();
};

/// A source that copies are made of. Each thing about it is found once, by the first that asks.
/// Threads may share it, if their options agree.
class CopySource {
 public:
  explicit CopySource(Source source) : source_(std::move(source)) {}

  /// Before it is shared: all that is asked of it is to throw this.
  void fail(std::exception_ptr failure) { failure_ = std::move(failure); }
  [[nodiscard]] SourceHashes hashes(const Options& options, Call& call);
  [[nodiscard]] std::shared_ptr<const StreamIndex> index(const Options& options,
                                                         const DecoderSettings& settings,
                                                         Call& call);

 private:
  /// `work` takes the input.
  auto once_open(const Options& options, Call& call, auto work);

  Source source_;
  WorkingFolder home_;
  PatientMutex mutex_;
  std::optional<av::Input> input_;
  std::optional<SourceHashes> hashes_;
  std::shared_ptr<const StreamIndex> index_;
  std::exception_ptr failure_;
};

/// Or "s3://bucket/copies" would become a folder named "s3:".
void require_local(const std::filesystem::path& destination);

/// Checks all that needs no reading, and then calls `work`. That takes the destination as an
/// absolute path, the decoder's settings, the result to fill in and the call.
Copy run_copying(const Source& source, const std::filesystem::path& destination,
                 const CopyOptions& copy, const Options& options, const Stop& stop,
                 const std::function<void(const std::filesystem::path&, const DecoderSettings&,
                                          Copy&, Call&)>& work);

void make_folders_for(const std::filesystem::path& destination);

}  // namespace surereel::detail
