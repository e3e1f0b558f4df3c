#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "fetch/fetch.h"

// `keep_bytes`: the pictures that rows have asked for, kept from pass to pass. Nothing is evicted,
// since under shuffling any picture is as likely to be wanted as the one that would replace it.
// Each is copied, because a decoder's own buffer would hold on to its whole pool, uncounted.
namespace surereel::detail::loader {

/// What is kept of one version of one file. It is thread-safe.
class KeptVideo {
 public:
  /// `room` is the bytes that the loader has left, from which `bytes` have been taken for this.
  KeptVideo(std::string saved_index, std::shared_ptr<std::atomic<std::int64_t>> room,
            std::int64_t bytes, std::int64_t pixels)
      : index_(std::move(saved_index)), room_(std::move(room)), bytes_(bytes), largest_(pixels) {}
  KeptVideo(const KeptVideo&) = delete;
  KeptVideo& operator=(const KeptVideo&) = delete;
  ~KeptVideo() { *room_ += bytes_; }

  /// As `StreamIndex::save`, since indexing some files takes decoding them.
  [[nodiscard]] const std::string& saved_index() const { return index_; }
  [[nodiscard]] const Outcome* find(FrameNumber frame) const;

  using Fetch = std::function<std::vector<Outcome>(std::span<const Request>)>;
  /// Meets the requests that it can, fetches the rest, and keeps of those what there is room for.
  [[nodiscard]] std::vector<Outcome> meet(std::span<const Request> requests, const Fetch& fetch,
                                          Call& call);

 private:
  void add(FrameNumber frame, const Outcome& outcome);

  const std::string index_;
  const std::shared_ptr<std::atomic<std::int64_t>> room_;
  mutable std::mutex mutex_;
  std::unordered_map<FrameNumber, Outcome> pictures_;
  std::int64_t bytes_;
  /// The most bytes that a picture has needed, or at first the least that one can.
  std::atomic<std::int64_t> largest_;
};

/// Those of a loader's files. It is thread-safe.
class KeptVideos {
 public:
  struct Key {
    std::string file;
    std::string version;
  };

  explicit KeptVideos(std::int64_t bytes)
      : room_(std::make_shared<std::atomic<std::int64_t>>(bytes)) {}

  /// It lets go of another version of the file.
  [[nodiscard]] std::shared_ptr<KeptVideo> find(const Key& key);
  /// Null if there is no room for a picture of it.
  [[nodiscard]] std::shared_ptr<KeptVideo> add(const Key& key, const StreamIndex& index,
                                               Call& call);

 private:
  const std::shared_ptr<std::atomic<std::int64_t>> room_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::pair<std::string, std::shared_ptr<KeptVideo>>> videos_;
};

}  // namespace surereel::detail::loader
