#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "surereel/export.h"
#include "surereel/frame.h"
#include "surereel/info.h"
#include "surereel/options.h"
#include "surereel/source.h"

namespace surereel {

enum class SeekTo {
  /// The first frame whose time is not before the one asked for.
  Frame,
  /// The keyframe at or before it.
  Keyframe,
};

/// Which frames go into batches. `stride` and `fps` count from the first frame that is read with
/// them, or from a seek. Give at most one.
struct BatchOptions {
  /// The most frames in a batch.
  std::int64_t size = 1;
  std::int64_t stride = 1;
  /// Takes the frame on screen so many times a second, and so may repeat one.
  std::optional<double> fps{};
};

/// Reads a stream from start to end. It needs no index and works on pipes. It has one consumer,
/// though `close()` may come from any thread. One inherited through a fork throws in the child.
class SUREREEL_API VideoReader {
 public:
  class Iterator;
  class Batches;

  explicit VideoReader(const Source& source, Options options = {}, const Stop& stop = {});
  VideoReader(VideoReader&&) noexcept;
  VideoReader& operator=(VideoReader&&) noexcept;
  VideoReader(const VideoReader&) = delete;
  VideoReader& operator=(const VideoReader&) = delete;
  ~VideoReader();

  /// Empty only at the end of the stream.
  [[nodiscard]] std::optional<Frame> next(const Stop& stop = {});
  /// Likewise. A frame that is passed over is not converted, nor decoded if nothing needs it. The
  /// next batch is decoded on another thread, while the caller works on this one.
  [[nodiscard]] std::optional<Frames> next_batch(const BatchOptions& options,
                                                 const Stop& stop = {});
  /// Calls `next_batch` for a range-based loop.
  [[nodiscard]] Batches batches(const BatchOptions& options);
  /// Past the end, iteration just ends. A pipe can only go forward.
  VideoReader& seek(double seconds, SeekTo target = SeekTo::Frame, const Stop& stop = {});
  /// Starts another stream from its beginning.
  void set_current_stream(const std::string& stream, const Stop& stop = {});

  [[nodiscard]] const std::vector<StreamInfo>& streams() const;
  /// The place in `streams()` of the one being read.
  [[nodiscard]] int stream_index() const;
  /// After the end: whether the file stopped early.
  [[nodiscard]] bool truncated() const;
  [[nodiscard]] Stats stats() const;
  /// Cancels a call in progress and frees the decoder and the source.
  void close();

  [[nodiscard]] Iterator begin();
  [[nodiscard]] static std::default_sentinel_t end() noexcept { return {}; }

 private:
  class State;
  std::unique_ptr<State> state_;
};

class VideoReader::Iterator {
 public:
  using value_type = Frame;
  using difference_type = std::ptrdiff_t;

  explicit Iterator(VideoReader& reader) : reader_(&reader), frame_(reader.next()) {}

  // NOLINTBEGIN(bugprone-unchecked-optional-access): as with any iterator, not at the end
  const Frame& operator*() const { return *frame_; }
  const Frame* operator->() const { return &*frame_; }
  // NOLINTEND(bugprone-unchecked-optional-access)
  Iterator& operator++() {
    frame_.reset();  // first, so that the next frame can reuse a buffer that is still in cache
    frame_ = reader_->next();
    return *this;
  }
  void operator++(int) { ++*this; }
  bool operator==(std::default_sentinel_t /*end*/) const { return !frame_; }

 private:
  VideoReader* reader_;
  std::optional<Frame> frame_;
};

class VideoReader::Batches {
 public:
  Batches(VideoReader& reader, const BatchOptions& options) : reader_(&reader), options_(options) {}

  [[nodiscard]] Batches begin() const { return std::move(++Batches(*this)); }
  [[nodiscard]] static std::default_sentinel_t end() noexcept { return {}; }

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): as with any iterator, not at the end
  const Frames& operator*() const { return *frames_; }
  Batches& operator++() {
    frames_.reset();
    frames_ = reader_->next_batch(options_);
    return *this;
  }
  bool operator==(std::default_sentinel_t /*end*/) const { return !frames_; }

 private:
  VideoReader* reader_;
  BatchOptions options_;
  std::optional<Frames> frames_;
};

inline VideoReader::Iterator VideoReader::begin() { return Iterator(*this); }
inline VideoReader::Batches VideoReader::batches(const BatchOptions& options) {
  return {*this, options};
}

}  // namespace surereel
