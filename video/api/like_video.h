#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "surereel/info.h"
#include "surereel/writer.h"
#include "write/carried_sound.h"

namespace surereel::detail {

/// The video that a writer's frames were made from.
class LikeVideo {
 public:
  /// The options have a `like`, and must outlive it.
  LikeVideo(const std::filesystem::path& destination, const WriterOptions& options,
            const Stop& stop, Call& call);

  [[nodiscard]] std::optional<double> fps() const { return info_.fps; }
  /// 0 unless the size is its own.
  [[nodiscard]] double pixel_aspect(Size size) const;

  /// Finds the times of its frames, which may take reading the whole file.
  void index(Call& call);
  /// After that: the times, on the clock of its options.
  [[nodiscard]] const std::vector<double>& times() const { return times_; }
  /// Whether a constant rate has them all.
  [[nodiscard]] bool has_constant_rate() const;

  /// The times are on the clock of its options. Null if it has no sound.
  [[nodiscard]] std::unique_ptr<SoundSource> sound(double origin, double start,
                                                   const AVOutputFormat& container, Call& call);

 private:
  const WriterOptions& writer_;
  const Source& source_;
  Options options_;
  av::Input input_;
  Info info_;
  std::vector<double> times_;
  /// The time on the file's clock that is 0 on the caller's.
  double clock_origin_ = 0;
  bool truncated_ = false;
};

}  // namespace surereel::detail
