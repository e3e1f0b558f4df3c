#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "api/frame_choice.h"
#include "api/results.h"
#include "api/setup.h"
#include "api/track.h"
#include "av/decoder_choice.h"
#include "av/mp4_edits.h"
#include "base/file_warnings.h"
#include "plan/selection.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

/// Options that cannot fit fail before any packet is read, unless the first may turn the picture.
void check_fit(av::Demuxer& demuxer, const Options& options, Call& call) {
  const auto fit = [&](const av::PictureFormat& format) {
    const bool lacks_planes = options.picture.pixels == Pixels::Yuv && format.pixel_format < 0;
    if (format.size.width <= 0 || format.size.height <= 0 || lacks_planes) return;
    const Recipe recipe(options.picture, format, options.pixel_limit, call.source());
  };
  try {
    fit(av::picture_format_of(demuxer.stream()));
  } catch (const MisfitError&) {
    fit(VideoParameters(demuxer, demuxer.peek(call), call).first_format);
  }
}

class PictureTrack final : public Track {
 public:
  PictureTrack(av::Demuxer& demuxer, const Options& options, const DecoderSettings& settings,
               Call& call)
      : options_(options),
        warnings_(options),
        stream_(demuxer, options, settings),
        is_seekable_(demuxer.input().seekable()) {
    av::require_decoder(demuxer.stream().codecpar->codec_id, call.source());
    check_fit(demuxer, options, call);
    if (av::has_edit_rate(demuxer, call)) refuse_edit_rate(options, call);
  }

  std::optional<Frame> next(Call& call) override {
    choose(1, std::nullopt);
    if (!find_picture(call)) return std::nullopt;
    const StreamedPicture picture = take_picture(call);
    Frame frame = make_frame(*picture.frame, *recipe_, options_, call);
    frame.index = picture.index;
    frame.pts = picture.time;
    frame.duration = picture.duration;
    frame.damaged = picture.fate == Fate::Damaged;
    return frame;
  }

  DecodedBatch next_batch(const BatchOptions& batch, Call& call) override {
    choose(batch.stride, batch.fps);
    if (!find_picture(call)) return {};
    // Before any is taken, so that a timeout or a failed read loses none.
    while (chosen_count() < batch.size && !failure_) {
      check_result_size(*recipe_, chosen_count(), options_, call.source());
      if (!step(call)) break;
    }
    check_result_size(*recipe_, std::min(chosen_count(), batch.size), options_, call.source());
    DecodedBatch decoded{recipe_};
    Frames& facts = decoded.frames;
    while (std::ssize(facts) < batch.size && !chosen_.empty()) {
      // What raises comes first in a batch of its own, so that the frames before it are given.
      const bool raises = options_.on_damage == OnDamage::Raise && facts.size() > 0 &&
                          chosen_.front().picture.fate != Fate::Intact;
      if (raises || !find_picture(call)) break;
      StreamedPicture picture = take_picture(call);
      decoded.pictures.push_back(std::move(picture.frame));
      facts.index.push_back(has_sought_ ? -1 : picture.index);
      facts.pts.push_back(picture.time);
      facts.duration.push_back(picture.duration);
      facts.damaged.push_back(picture.fate == Fate::Damaged);
    }
    return decoded;
  }

  void decode_ahead(std::int64_t count, Call& call) override {
    const Size size = stream_.format().size;
    // At the most that a pixel takes, in any format.
    const std::int64_t room = kMostBytesAhead / (std::int64_t{8} * size.width * size.height);
    try {
      while (chosen_count() < count && std::ssize(chosen_) <= room && !failure_ && step(call)) {
      }
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  void seek(double seconds, SeekTo target, Call& call) override {
    // A pipe may have been read ahead of the caller, who has not seen that far.
    choose(1, std::nullopt, true);
    has_sought_ = true;
    const bool is_ahead = target == SeekTo::Frame && !is_seekable_ && seconds > last_time_;
    while (is_ahead && !backlog_.empty()) {
      if (backlog_.front().time >= seconds - kTimeEpsilon) return;
      backlog_.pop_front();
    }
    stream_.seek(seconds, target, call);
    backlog_.clear();
    failure_ = nullptr;
    stale_until_ = 0;
  }

  [[nodiscard]] bool truncated() const override { return stream_.truncated(); }

 private:
  static constexpr std::int64_t kMostBytesAhead = std::int64_t{1} << 30;

  /// What an earlier choice took, and the caller did not, is offered to the new one.
  void choose(std::int64_t stride, std::optional<double> fps, bool afresh = false) {
    constexpr std::int64_t kMostForeseen = 4 * kFurthestReordering;
    if (choice_.is(stride, fps) && !afresh) return;
    if (choice_.filter()) stale_until_ = last_number_ + kMostForeseen;
    if (auto held = choice_.take_back()) backlog_.push_front(std::move(*held));
    for (; !chosen_.empty(); chosen_.pop_back()) {
      backlog_.push_front(std::move(chosen_.back().picture));
    }
    choice_ = {stride, fps};
  }

  /// Offers the next picture to the choice, and returns false if that was the end.
  bool step(Call& call) {
    std::optional<StreamedPicture> picture;
    if (backlog_.empty()) {
      picture = stream_.next(choice_.filter(), call);
    } else {
      picture = std::move(backlog_.front());
      backlog_.pop_front();
    }
    const bool goes_on = picture.has_value();
    if (picture) last_number_ = picture->number;
    // It was passed over for an earlier choice.
    if (picture && picture->fate == Fate::PassedOver && picture->number < stale_until_) return true;
    choice_.offer(std::move(picture), chosen_);
    return goes_on;
  }

  [[nodiscard]] std::int64_t chosen_count() const {
    std::int64_t count = 0;
    for (const ChosenPicture& each : chosen_) count = std::min(count + each.count, INT64_MAX / 4);
    return count;
  }

  /// Reports lost pictures until the first that is chosen has pixels. False at the end.
  bool find_picture(Call& call) {
    for (;;) {
      if (chosen_.empty() && failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
      while (chosen_.empty()) {
        if (!step(call) && chosen_.empty()) return false;
      }
      if (chosen_.front().picture.frame) break;
      const std::string name = name_of(chosen_.front().picture);
      chosen_.pop_front();
      warnings_.report_damage(name + " is lost", call);
    }
    if (!recipe_) {
      recipe_ = std::make_shared<const Recipe>(options_.picture, stream_.format(),
                                               options_.pixel_limit, call.source());
    }
    return true;
  }

  /// The one that `find_picture` found.
  StreamedPicture take_picture(Call& call) {
    ChosenPicture& first = chosen_.front();
    StreamedPicture picture = std::move(first.picture);
    if (--first.count > 0) {
      first.picture.frame = av::share(*picture.frame);
    } else {
      chosen_.pop_front();
    }
    last_time_ = picture.time;
    if (picture.fate == Fate::Damaged)
      warnings_.report_damage(name_of(picture) + " is damaged", call);
    return picture;
  }

  static std::string name_of(const StreamedPicture& picture) {
    return picture.index >= 0 ? fmt::format("frame {}", picture.index)
                              : fmt::format("the frame at {:.3f} s", picture.time);
  }

  const Options& options_;
  FileWarnings warnings_;
  PictureStream stream_;
  bool is_seekable_;
  bool has_sought_ = false;
  std::shared_ptr<const Recipe> recipe_;
  FrameChoice choice_{1, std::nullopt};
  /// Pictures go from the stream, or first from the backlog, through the choice.
  std::deque<StreamedPicture> backlog_;
  std::deque<ChosenPicture> chosen_;
  /// What stopped `decode_ahead`. It is thrown once the pictures before it have been given.
  std::exception_ptr failure_;
  std::int64_t last_number_ = 0;
  std::int64_t stale_until_ = 0;
  double last_time_ = -HUGE_VAL;
};

}  // namespace

std::unique_ptr<Track> open_picture_track(av::Demuxer& demuxer, const Options& options,
                                          const DecoderSettings& settings, Call& call) {
  return std::make_unique<PictureTrack>(demuxer, options, settings, call);
}

}  // namespace surereel::detail
