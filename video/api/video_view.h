#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/file_warnings.h"
#include "fetch/fetch.h"
#include "surereel/frame.h"
#include "surereel/info.h"
#include "surereel/motion.h"

namespace surereel::detail {

/// An indexed stream seen through one set of options: it turns frame numbers into requests, and
/// their outcomes into results, warnings and errors. It is thread-safe.
class VideoView {
 public:
  /// The options must outlive it. With no pool, or
  /// no shelf for pictures, it makes its own.
  VideoView(std::shared_ptr<const StreamIndex> index, const Options& options,
            const DecoderSettings& settings, std::shared_ptr<const DecoderPool> pool, Call& call,
            std::shared_ptr<const Shelf<Picture>> pictures = nullptr);

  [[nodiscard]] Frame frame(FrameNumber number, Call& call);
  /// In the order given, repeats included. `out` may be undefined.
  [[nodiscard]] Frames frames(std::span<const FrameNumber> numbers, const Tensor& out, Call& call);
  [[nodiscard]] Motion motion(std::span<const FrameNumber> numbers, Call& call);
  [[nodiscard]] Info info(Call& call) const;

  /// Adds a request for each frame, to fill one row of `parts` after another.
  static void ask(std::span<const FrameNumber> numbers, const Recipe& recipe,
                  const std::vector<Tensor>& parts, std::vector<Request>& requests);
  /// All but the pixels of these frames, whose outcomes come first. Throws DamageError for a
  /// picture that is lost.
  [[nodiscard]] Frames report(std::span<const FrameNumber> numbers,
                              std::span<const Outcome> outcomes, Call& call);

  [[nodiscard]] const StreamIndex& index() const { return *stream_.index(); }
  [[nodiscard]] OpenStream& stream() { return stream_; }
  [[nodiscard]] const av::PictureFormat& format() const { return format_; }
  [[nodiscard]] const Recipe& recipe() const { return recipe_; }

 private:
  const Options& options_;
  OpenStream stream_;
  OpenStream motion_stream_ = stream_.with_motion();
  FileWarnings warnings_;
  av::PictureFormat format_;
  Recipe recipe_;
  /// Holds the one Info, so that no lock is needed here.
  Shelf<Info> info_{std::size_t{1} << 20};
};

}  // namespace surereel::detail
