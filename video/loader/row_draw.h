#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "loader/shared_video.h"
#include "plan/clips.h"

namespace surereel::detail::loader {

/// One of a row's clips, and what is drawn for it.
struct DrawnClip {
  Clip clip;
  std::shared_ptr<const ClipGeometry> geometry;
  int frames = 0;
  /// As `NameOptions::seed`.
  std::optional<std::uint64_t> seed{};

  // Its own job fills these in. The video is let go after the draw.
  std::shared_ptr<SharedVideo> video{};
  /// Empty for exact times or indices.
  Segment segment{};
  /// Of the upright picture: one, or one for each frame. The draw narrows them to a random crop.
  std::vector<Crop> regions{};
  double pixel_aspect = 1;

  /// None if the row is too short. Then the clip that ends first says why.
  std::vector<FrameNumber> numbers{};
  std::string shortness{};
  bool flips = false;
};

/// The frames, the crop and the flip of one view of a row, which its names share.
///
/// A video and its mask must show the same moments, within the span that both cover, so nothing can
/// be drawn until both are open, and different threads open them. Each clip's job reports here,
/// and the last to do so draws for all. The others wait in the WorkQueue, holding no thread.
class RowDraw {
 public:
  RowDraw(Dice dice, int clip) : dice_(dice), clip_(clip) {}

  /// Once for each clip, with what its job has found out, or after its failure.
  void report(bool good, const ClipOptions& options, const Stop& stop);
  [[nodiscard]] bool is_settled() const { return settled_; }
  /// Once it is settled: whether there are frames to read.
  [[nodiscard]] bool is_good() const { return good_; }

  /// In the row's order. Between its report and the settling, a job must leave its own alone.
  std::vector<DrawnClip> clips;

 private:
  [[nodiscard]] bool draw_frames(const ClipOptions& options, const Stop& stop);
  void draw_crops(const ClipOptions& options);

  Dice dice_;
  /// Which of its row's clips it is.
  const int clip_;
  std::atomic<std::size_t> reports_ = 0;
  std::atomic<bool> good_ = true;
  std::atomic<bool> settled_ = false;
};

}  // namespace surereel::detail::loader
