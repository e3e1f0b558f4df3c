#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "api/results.h"
#include "api/setup.h"
#include "api/track.h"
#include "av/decoder_choice.h"
#include "av/mp4_edits.h"
#include "base/file_warnings.h"
#include "decode/linear_decode.h"
#include "fetch/fetch.h"
#include "os/threads.h"
#include "plan/selection.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

/// Options that cannot fit fail before any packet is read, unless the first may turn the picture.
void check_fit(av::Demuxer& demuxer, const Options& options, Call& call) {
  const auto fit = [&](const av::PictureFormat& format) {
    if (format.size.width <= 0 || format.size.height <= 0 || format.pixel_format < 0) return;
    const Recipe recipe(options.picture, format, options.pixel_limit, call.source());
  };
  try {
    fit(av::picture_format_of(demuxer.stream()));
  } catch (const MisfitError&) {
    fit(VideoParameters(demuxer, demuxer.peek(call), call).first_format);
  }
}

/// Decodes from start to end with no index, until a seek calls for one.
class PictureTrack final : public Track {
 public:
  PictureTrack(av::Demuxer& demuxer, const Options& options, const DecoderSettings& settings,
               Call& call)
      : demuxer_(demuxer), options_(options), settings_(settings), warnings_(options) {
    av::require_decoder(demuxer.stream().codecpar->codec_id, call.source());
    check_fit(demuxer, options, call);
    if (av::has_edit_rate(demuxer, call)) refuse_edit_rate(options, call);
  }

  std::optional<Frame> next(Call& call) override {
    while (std::optional<TimedPicture> picture = stream_ ? next_indexed(call) : next_linear(call)) {
      const std::int64_t index = next_index_++;
      last_time_ = picture->time;
      if (picture->time < skip_before_ - kTimeEpsilon) continue;
      if (picture->fate != Fate::Lost) return deliver(*picture, index, call);
      warnings_.report_damage(fmt::format("frame {} is lost", index), call);
    }
    return std::nullopt;
  }

  void seek(double seconds, SeekTo target, Call& call) override {
    if (!demuxer_.input().seekable()) return skip_until(seconds, target, call);
    if (!stream_) open_index(call);
    const StreamIndex& index = *stream_->index();
    const FrameTable& table = index.table();
    next_index_ = first_frame_from_time(table, seconds);
    if (target == SeekTo::Keyframe && seconds < table.end_time) {
      const FrameNumber shown = std::max(last_frame_until(table, seconds), 0);
      next_index_ = table.gops[index.gops().true_gop_until(table.gop_of(shown), call)].first_frame;
    }
  }

  [[nodiscard]] bool truncated() const override {
    return stream_ ? stream_->index()->table().truncated : demuxer_.truncated();
  }

 private:
  void open_index(Call& call) {
    auto index =
        std::make_shared<const StreamIndex>(IndexRequest{.input = demuxer_.input(),
                                                         .choice = demuxer_.choice(),
                                                         .decoder = settings_,
                                                         .cache_folder = options_.index_cache,
                                                         .clock = options_.clock},
                                            call);
    av::PictureFormat format = index->video().first_format;
    format.pixel_format = demuxer_.stream().codecpar->format;
    if (!recipe_) recipe_.emplace(options_.picture, format, options_.pixel_limit, call.source());
    stream_.emplace(std::move(index), settings_, make_pool(settings_.threads), 0,
                    StreamOwner{call.source(), call.counters()});
    linear_.reset();
  }

  void skip_until(double seconds, SeekTo target, const Call& call) {
    if (target == SeekTo::Keyframe || seconds <= last_time_) {
      throw UnsupportedError(call.source(),
                             "it cannot seek, so it can only skip forward to an "
                             "exact time; pass a file to go back or to a keyframe");
    }
    skip_before_ = seconds;
  }

  Frame deliver(const TimedPicture& picture, std::int64_t index, Call& call) {
    const bool damaged = picture.fate == Fate::Damaged;
    warnings_.review(index, damaged, call);
    Frame frame = make_frame(*picture.frame, *recipe_, options_, call);
    frame.index = index;
    frame.pts = picture.time;
    frame.duration = picture.duration;
    frame.damaged = damaged;
    return frame;
  }

  std::optional<TimedPicture> next_linear(Call& call) {
    // Its decoder keeps the threads that it was made with, but they count only during a call.
    const ThreadLease threads(linear_ ? linear_threads_ : settings_.threads);
    if (!linear_) {
      DecoderSettings settings = settings_;
      settings.threads = linear_threads_ = threads.count();
      settings.live = !demuxer_.input().bytes;
      linear_.emplace(demuxer_, video_.emplace(demuxer_, demuxer_.peek(call), call), settings);
    }
    std::optional<TimedPicture> picture = linear_->next(call);
    if (!picture && demuxer_.input().bytes) demuxer_.input().bytes->check_unchanged(call);
    if (picture && options_.clock == ClockOrigin::Start) {
      origin_ = origin_.value_or(picture->time);
      picture->time -= *origin_;
    }
    if (picture && picture->frame && !recipe_) {
      av::PictureFormat format = video_->first_format;
      format.size = {picture->frame->height, picture->frame->width};
      format.pixel_format = picture->frame->format;
      recipe_.emplace(options_.picture, format, options_.pixel_limit, call.source());
    }
    return picture;
  }

  std::optional<TimedPicture> next_indexed(Call& call) {
    const FrameTable& table = stream_->index()->table();
    if (next_index_ >= table.frame_count()) return std::nullopt;
    const Request request{&*stream_, static_cast<FrameNumber>(next_index_)};
    Outcome outcome = std::move(fetch({&request, 1}, settings_.threads, call).front());
    return TimedPicture{{{{}, outcome.fate}, std::move(outcome.picture)},
                        table.times[request.frame],
                        table.duration_of(request.frame)};
  }

  av::Demuxer& demuxer_;
  const Options& options_;
  DecoderSettings settings_;
  FileWarnings warnings_;
  std::optional<Recipe> recipe_;
  std::int64_t next_index_ = 0;
  double last_time_ = -HUGE_VAL;
  double skip_before_ = -HUGE_VAL;

  std::optional<VideoParameters> video_;
  std::optional<LinearDecode> linear_;
  int linear_threads_ = 0;
  std::optional<double> origin_;
  std::optional<OpenStream> stream_;
};

}  // namespace

std::unique_ptr<Track> open_picture_track(av::Demuxer& demuxer, const Options& options,
                                          const DecoderSettings& settings, Call& call) {
  return std::make_unique<PictureTrack>(demuxer, options, settings, call);
}

}  // namespace surereel::detail
