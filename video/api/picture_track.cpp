#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "api/delivery.h"
#include "api/track.h"
#include "base/file_warnings.h"
#include "decode/linear_decode.h"
#include "fetch/fetcher.h"
#include "os/threads.h"
#include "plan/selection.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

/// Decodes from start to end with no index, until a seek calls for one.
class PictureTrack final : public Track {
 public:
  PictureTrack(av::Demuxer& demuxer, const Options& options, const DecoderSettings& settings,
               Call& call)
      : demuxer_(demuxer),
        options_(options),
        settings_(settings),
        format_(av::picture_format_of(demuxer.stream())),
        warnings_(options) {
    av::require_decoder(demuxer.stream().codecpar->codec_id, call.source());
    // Options that cannot fit fail now. The first picture has the last word on the size.
    if (format_.size.width > 0 && format_.size.height > 0 && format_.pixel_format >= 0) {
      static_cast<void>(Delivery(options, format_, call.source()));
    }
  }

  std::optional<Frame> next(Call& call) override {
    return fetcher_ ? next_indexed(call) : next_linear(call);
  }

  void seek(double seconds, SeekTo target, Call& call) override {
    if (!demuxer_.input().seekable()) return skip_until(seconds, target, call);
    if (!fetcher_) open_index(call);
    const FrameTable& table = index_->table();
    next_index_ = first_frame_from_time(table, seconds);
    if (target == SeekTo::Keyframe && seconds < table.end_time) {
      const FrameNumber shown = last_frame_until(table, seconds);
      next_index_ = shown < 0 ? 0 : table.keys[table.key_before(shown)].first_frame;
    }
  }

  [[nodiscard]] bool truncated() const override {
    return index_ ? index_->table().truncated : demuxer_.truncated();
  }

 private:
  void open_index(Call& call) {
    index_ = std::make_shared<StreamIndex>(
        IndexRequest{demuxer_.input(), demuxer_.choice(), settings_, options_.index_cache}, call);
    format_.size = index_->first_format().size;
    if (!delivery_) delivery_.emplace(options_, format_, call.source());
    fetcher_.emplace(index_, settings_, 0);
    waiting_.reset();
    linear_.reset();
    threads_.reset();
  }

  void skip_until(double seconds, SeekTo target, const Call& call) {
    if (target == SeekTo::Keyframe || seconds <= last_time_) {
      throw UnsupportedError(call.source(),
                             "it cannot seek, so it can only skip forward to an "
                             "exact time; pass a file to go back or to a keyframe");
    }
    skip_before_ = seconds;
  }

  Frame deliver(const Picture& picture, double time, double duration, Call& call) {
    const std::int64_t index = next_index_++;
    warnings_.review(index, picture.damaged, av::hdr_name(*picture.frame), call);
    Frame frame = delivery_->single(picture, call);
    frame.index = index;
    frame.pts = time;
    frame.duration = duration;
    return frame;
  }

  std::optional<Frame> next_linear(Call& call) {
    if (!linear_) {
      DecoderSettings settings = settings_;
      settings.threads = threads_.emplace(settings_.threads).count();
      settings.live = !demuxer_.input().bytes;
      linear_.emplace(demuxer_, settings, call.source());
    }
    for (;; ++next_index_) {
      if (!waiting_) waiting_ = linear_->next(call);
      // The picture waits, so that it still comes if the loss before it is raised.
      if (std::exchange(losses_, linear_->losses()) != linear_->losses()) {
        warnings_.report_damage(fmt::format("a picture is lost near frame {}", next_index_), call);
      }
      const std::optional<TimedPicture> picture = std::exchange(waiting_, std::nullopt);
      if (!picture) {
        threads_.reset();
        return std::nullopt;
      }
      if (!delivery_) {
        format_.size = {picture->frame->height, picture->frame->width};
        format_.pixel_format = picture->frame->format;
        delivery_.emplace(options_, format_, call.source());
      }
      last_time_ = picture->time;
      if (picture->time >= skip_before_ - kTimeEpsilon) {
        return deliver(*picture, picture->time, picture->duration, call);
      }
    }
  }

  std::optional<Frame> next_indexed(Call& call) {
    const FrameTable& table = index_->table();
    while (next_index_ < table.frame_count()) {
      const auto number = static_cast<FrameNumber>(next_index_);
      std::optional<Picture> found;
      try {
        fetcher_->fetch(
            {&number, 1},
            [&](std::size_t /*place*/, const Picture& picture) {
              found = {av::share(*picture.frame), picture.packet, picture.damaged};
            },
            call);
      } catch (const DamageError&) {
        warnings_.report_damage(fmt::format("frame {} is lost", next_index_++), call);
        continue;
      }
      return deliver(*found, table.times[number], table.duration_of(number), call);
    }
    return std::nullopt;
  }

  av::Demuxer& demuxer_;
  const Options& options_;
  DecoderSettings settings_;
  av::PictureFormat format_;
  FileWarnings warnings_;
  std::optional<Delivery> delivery_;
  std::int64_t next_index_ = 0;

  std::optional<ThreadLease> threads_;
  std::optional<LinearDecode> linear_;
  std::optional<TimedPicture> waiting_;
  std::int64_t losses_ = 0;
  double last_time_ = -HUGE_VAL;
  double skip_before_ = -HUGE_VAL;

  std::shared_ptr<const StreamIndex> index_;
  std::optional<Fetcher> fetcher_;
};

}  // namespace

std::unique_ptr<Track> open_picture_track(av::Demuxer& demuxer, const Options& options,
                                          const DecoderSettings& settings, Call& call) {
  return std::make_unique<PictureTrack>(demuxer, options, settings, call);
}

}  // namespace surereel::detail
