#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "api/video_view.h"
#include "loader/clip_geometry.h"
#include "loader/clip_sound.h"
#include "loader/kept_pictures.h"
#include "loader/settings.h"
#include "loader/warning_box.h"
#include "surereel/clip_loader.h"

namespace surereel::detail::loader {

/// `LoaderStats` as several threads add to it.
struct PassCounters {
  Counters files;
  std::atomic<std::int64_t> files_opened = 0;
  std::atomic<std::int64_t> wait_nanoseconds = 0;

  [[nodiscard]] LoaderStats snapshot() const {
    return {files.snapshot(), files_opened, static_cast<double>(wait_nanoseconds) * 1e-9};
  }
};

/// What the files of a pass share. Each makes its own decoders and shelf if they are null.
struct PassResources {
  std::shared_ptr<PassCounters> counters = std::make_shared<PassCounters>();
  std::shared_ptr<const DecoderPool> decoders{};
  std::shared_ptr<const Shelf<Picture>> pictures{};
  std::shared_ptr<KeptVideos> kept{};
};

/// One source, opened once for all the rows that want it. One thread at a time plans with it, and
/// once it is open any number read.
class SharedVideo {
 public:
  /// `picture` is that of the name which wants it. Only its pixels and type matter here.
  SharedVideo(const Settings& settings, Source source, const PictureOptions& picture,
              PassResources resources = {});

  [[nodiscard]] const std::string& name() const { return source_.name(); }
  [[nodiscard]] const std::shared_ptr<WarningBox>& warnings() const { return warnings_; }
  /// Whether opening it means waiting for a server.
  [[nodiscard]] bool is_remote() const;

  // As OpenFiles explains:
  /// Notes which file is at its path now. With a `permit`, which it holds until `open`, it opens
  /// it.
  void bind_to_file(std::shared_ptr<void> permit);
  /// Whether a row that is taken now may use it.
  [[nodiscard]] bool is_current() const;

  /// Every caller gets the same view or the same error.
  [[nodiscard]] VideoView& open(const Stop& stop);
  /// Only of one that has opened.
  [[nodiscard]] const StreamIndex& index() const { return view_->index(); }
  [[nodiscard]] const FrameTable& table() const { return index().table(); }

  // For planning:
  [[nodiscard]] std::shared_ptr<const Recipe> recipe(
      const std::shared_ptr<const ClipGeometry>& geometry);
  [[nodiscard]] std::shared_ptr<const Recipe> make_recipe(const PictureOptions& picture,
                                                          std::optional<Crop> window = {});
  /// Sets the first bytes of these frames on their way, if it is remote.
  [[nodiscard]] std::vector<ByteHold> ask_for_bytes(std::vector<FrameNumber> frames,
                                                    const Stop& stop);
  /// Given the first and last frames of each clip in turn.
  [[nodiscard]] Forecast forecast(std::int64_t turn, FrameNumber first, FrameNumber last);

  /// As `fetch`, but from the pictures that are kept where it can.
  [[nodiscard]] std::vector<Outcome> meet(std::span<const Request> requests, int threads,
                                          const Forecast& forecast, const Stop& stop);
  /// Empty if the file has none.
  [[nodiscard]] std::optional<Audio> sound(const ClipAudio& format, double start, double stop,
                                           Call& call);

  /// After a failed read. The file may have been replaced, so it is not kept for later rows.
  void distrust() { distrusted_ = true; }
  /// What it holds while it is kept, or nothing if it should not be.
  [[nodiscard]] std::optional<std::size_t> idle_bytes() const;

  /// Runs `work` as one call on this source.
  template <class Work>
  auto run(const Stop& stop, Work work) {
    try {
      Call call(name(), options_, stop, resources_.counters->files);
      return call.run([&] { return work(call); });
    } catch (const MisfitError& misfit) {
      // Other videos may fit the same options, so here it is trouble with one file.
      throw UnsupportedError(misfit.source(), misfit.cause());
    }
  }

 private:
  void open_view(Call& call);

  Source source_;
  Options options_;
  PassResources resources_;
  std::shared_ptr<WarningBox> warnings_ = std::make_shared<WarningBox>();
  /// Of the file at its path, once it is `bound_`.
  std::string stamp_;
  std::atomic<bool> bound_ = false;
  std::optional<av::Input> early_input_;
  std::shared_ptr<void> permit_;
  std::unique_ptr<VideoView> view_;
  std::shared_ptr<KeptVideo> kept_;
  std::exception_ptr failure_;
  std::atomic<bool> distrusted_ = false;
  /// The latest few, which keep their converters.
  std::vector<std::pair<std::shared_ptr<const ClipGeometry>, std::shared_ptr<const Recipe>>>
      recipes_;
  SlidingPattern pattern_;
  std::int64_t last_turn_ = -1;
  ClipSound sound_;
};

/// Equal for two sources only if they are the same bytes, and these options decode them alike.
[[nodiscard]] std::string identity_of(const Source& source, const PictureOptions& picture);

/// Whether the error says that the source is bad, and not that the process is stopping or has run
/// short of something.
[[nodiscard]] bool blames_the_source(const std::exception_ptr& thrown);

}  // namespace surereel::detail::loader
