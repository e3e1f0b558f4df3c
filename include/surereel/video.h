#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "surereel/export.h"
#include "surereel/frame.h"
#include "surereel/info.h"
#include "surereel/motion.h"
#include "surereel/options.h"
#include "surereel/source.h"

namespace surereel {

enum class Match {
  /// The frame on screen. A time just before a frame selects that frame: by up to 1 ms, and up to a
  /// quarter of the gap between the frames.
  Shown,
  Nearest,
};

struct TimeOptions {
  Match match = Match::Shown;
  /// A frame whose time is further off than this many seconds throws std::out_of_range.
  std::optional<double> within{};
};

/// Frames at the centres of equal spans of [start, stop), which is clamped to the stream.
struct SampleOptions {
  std::optional<std::int64_t> count{};
  /// Gives max(min_count, floor(span * fps)) frames, capped by `count`.
  std::optional<double> fps{};
  std::optional<double> start{};
  std::optional<double> stop{};
  /// Seconds by which each frame may move, within its own span, to where it is cheapest to decode.
  double tolerance = 0;
  std::int64_t min_count = 1;
  /// The count is rounded down to a multiple of this, or up if that would be under `min_count`.
  std::int64_t count_multiple = 1;
};

/// Clips that go through a video from its start. Give at most one of `stride`, `fps` and
/// `whole_video`.
struct Tiling {
  int frames = 1;
  /// Clips are cut from every `stride`-th frame, or from the frames on screen `fps` times a second.
  int stride = 1;
  std::optional<double> fps{};
  /// One clip, from the centres of equal spans.
  bool whole_video = false;
  /// How many of those frames part the start of one clip from that of the next.
  int step = 1;
  /// A video that is too short gives one clip that repeats its last frame, and otherwise none.
  bool repeat_last = false;
  /// The segment that stands for the video, as a Clip's. One with no frame is std::out_of_range.
  std::optional<double> start{};
  std::optional<double> stop{};
  /// Exactly these frames, as a Clip names them, in place of all the above.
  std::optional<std::vector<double>> times{};
  std::optional<std::vector<std::int64_t>> indices{};
  std::optional<double> within{};
};

/// A sequence of frames, in which frame i is the i-th picture of a start-to-end decode however it
/// is asked for. A copyable handle that threads may share and that works after a fork.
/// Negative indices count from the end; one out of range throws std::out_of_range.
class SUREREEL_API Video {
 public:
  class Iterator;

  explicit Video(const Source& source, Options options = {}, const Stop& stop = {});
  /// Skips indexing, given the `saved_index()` of a Video of the same source and stream.
  [[nodiscard]] static Video restore(const Source& source, std::string_view saved_index,
                                     Options options = {}, const Stop& stop = {});
  [[nodiscard]] std::string saved_index() const;

  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] Frame frame(std::int64_t index, const Stop& stop = {}) const;
  [[nodiscard]] Frame operator[](std::int64_t index) const { return frame(index); }
  /// In the order asked, repeats included.
  [[nodiscard]] Frames frames(const std::vector<std::int64_t>& indices,
                              const Stop& stop = {}) const;
  /// Fills `out`, which must be contiguous and have the result's shape and type.
  Frames frames(const std::vector<std::int64_t>& indices, const Tensor& out,
                const Stop& stop = {}) const;
  [[nodiscard]] Frames at(const std::vector<double>& seconds, const TimeOptions& options = {},
                          const Stop& stop = {}) const;
  [[nodiscard]] Frames sample(const SampleOptions& options, const Stop& stop = {}) const;
  [[nodiscard]] Frames sample(std::int64_t count) const { return sample({.count = count}); }
  /// The motion vectors of these frames, in the order asked. No pixels are converted. Throws
  /// UnsupportedError for interlaced frames, and for a codec whose vectors FFmpeg does not export.
  [[nodiscard]] Motion motion(const std::vector<std::int64_t>& indices,
                              const Stop& stop = {}) const;

  /// Throws the LimitError that asking for so many frames at once would, for a caller whose list of
  /// them is yet to be made. `byte_limit` applies only if the result is to be `allocated`.
  void check_count(std::int64_t count, bool allocated = true) const;

  /// The frames that `at` and `sample` would decode.
  [[nodiscard]] std::vector<std::int64_t> indices_at(const std::vector<double>& seconds,
                                                     const TimeOptions& options = {}) const;
  [[nodiscard]] std::vector<std::int64_t> sample_indices(const SampleOptions& options) const;
  /// The frames of each clip, one clip after another.
  [[nodiscard]] std::vector<std::int64_t> clip_indices(const Tiling& tiling) const;

  /// Each frame's time in seconds, as in the file, or rebuilt where that is unusable.
  [[nodiscard]] const std::vector<double>& pts() const;
  /// When the last frame leaves the screen.
  [[nodiscard]] double end_time() const;
  /// The frames that decode on their own. For an MP4, the first call reads the start of each.
  [[nodiscard]] std::vector<std::int64_t> keyframes() const;
  [[nodiscard]] std::vector<std::int64_t> keyframes(const Stop& stop) const;
  /// Whether the file stops early, as an unfinished download or recording does.
  [[nodiscard]] bool truncated() const;
  /// As players show it, or as it is stored if `rotate` is off; before `crop` and `size`.
  [[nodiscard]] Size picture_size() const;
  /// The first call reads the stream's parameters, which opening leaves out.
  [[nodiscard]] Info info(const Stop& stop = {}) const;
  [[nodiscard]] Stats stats() const;
  [[nodiscard]] const Options& options() const;

  /// Another view that shares the index and idle decoders, with stats of its own.
  [[nodiscard]] Video with_options(Options options, const Stop& stop = {}) const;
  /// Cancels calls in progress and frees the decoders, for every copy of this handle.
  void close() const;

  [[nodiscard]] Iterator begin() const;
  [[nodiscard]] Iterator end() const;
  [[nodiscard]] std::reverse_iterator<Iterator> rbegin() const;
  [[nodiscard]] std::reverse_iterator<Iterator> rend() const;

 private:
  class State;
  explicit Video(std::shared_ptr<State> state);
  std::shared_ptr<State> state_;
};

/// Decodes when dereferenced.
class Video::Iterator {
 public:
  using iterator_concept = std::bidirectional_iterator_tag;
  using iterator_category = std::input_iterator_tag;
  using value_type = Frame;
  using reference = Frame;
  using difference_type = std::ptrdiff_t;

  Iterator() = default;
  Iterator(const Video& video, std::int64_t index) : video_(&video), index_(index) {}

  Frame operator*() const { return video_->frame(index_); }
  Iterator& operator++() { return *this = {*video_, index_ + 1}; }
  Iterator& operator--() { return *this = {*video_, index_ - 1}; }
  Iterator operator++(int) { return {*video_, index_++}; }
  Iterator operator--(int) { return {*video_, index_--}; }
  bool operator==(const Iterator& other) const { return index_ == other.index_; }

 private:
  const Video* video_ = nullptr;
  std::int64_t index_ = 0;
};

inline Video::Iterator Video::begin() const { return {*this, 0}; }
inline Video::Iterator Video::end() const { return {*this, size()}; }
inline std::reverse_iterator<Video::Iterator> Video::rbegin() const {
  return std::reverse_iterator(end());
}
inline std::reverse_iterator<Video::Iterator> Video::rend() const {
  return std::reverse_iterator(begin());
}

}  // namespace surereel
