#include "api/picture_stream.h"

#include "api/clock.h"
#include "api/setup.h"
#include "fetch/fetch.h"
#include "os/threads.h"
#include "plan/selection.h"
#include "stream/container_seek.h"
#include "surereel/error.h"

namespace surereel::detail {

const VideoParameters& PictureStream::video(Call& call) {
  if (!video_) video_.emplace(demuxer_, demuxer_.peek(call), call);
  return *video_;
}

bool PictureStream::truncated() const {
  return indexed_ ? indexed_->index()->table().truncated : linear_ && linear_->truncated();
}

std::optional<StreamedPicture> PictureStream::next(const PictureFilter& wanted, Call& call) {
  if (seeking_) seek(seek_.seconds, seek_.target, call);
  for (;;) {
    std::optional<TimedPicture> picture =
        indexed_ ? next_indexed(wanted, call) : next_linear(wanted, call);
    if (moved_ && !indexed_ && !can_vouch_for(picture)) {
      seek_by_index(call);
      continue;
    }
    if (!picture) return std::nullopt;
    const std::int64_t place = decoded_++;
    const std::int64_t index = indexed_ ? next_frame_ - 1 : moved_ ? -1 : place;
    last_time_ = picture->time;
    const bool early =
        !indexed_ && seek_.target == SeekTo::Frame && picture->time < seek_.seconds - kTimeEpsilon;
    if (early) continue;
    if (given_ == 0) first_time_ = picture->time;
    return StreamedPicture{std::move(*picture), given_++, index};
  }
}

bool PictureStream::can_vouch_for(const std::optional<TimedPicture>& picture) const {
  if (linear_->times_have_fallen()) return false;
  // A time past the end may be one that a straight read would have rebuilt.
  if (!picture) return given_ > 0;
  return decoded_ > 0 || (picture->fate == Fate::Intact && picture->ticket.entry &&
                          picture->time <= seek_.seconds + kTimeEpsilon);
}

std::optional<TimedPicture> PictureStream::next_linear(const PictureFilter& wanted, Call& call) {
  // Its decoder keeps the threads that it was made with, but they count only during a call.
  const ThreadLease threads(linear_ ? linear_threads_ : settings_.threads);
  if (!linear_) {
    DecoderSettings settings = settings_;
    settings.threads = linear_threads_ = threads.count();
    settings.live = !demuxer_.input().bytes;
    linear_.emplace(demuxer_, video(call), settings, !moved_);
  }
  const bool skips_ahead =
      given_ == 0 && seek_.target == SeekTo::Frame && seek_.seconds > -HUGE_VAL;
  const auto is_wanted = [&](Prospect prospect) {
    if (prospect.time && prospect.next_time) {
      *prospect.time -= origin_.value_or(0);
      *prospect.next_time -= origin_.value_or(0);
    }
    prospect.number -= decoded_ - given_;
    if (!skips_ahead) return wanted(prospect);
    return !prospect.time || *prospect.time >= seek_.seconds - kTimeEpsilon;
  };
  std::optional<TimedPicture> picture =
      linear_->next(call, skips_ahead || wanted ? PictureFilter(std::ref(is_wanted)) : nullptr);
  if (!picture) {
    if (demuxer_.input().bytes) demuxer_.input().bytes->check_unchanged(call);
    return picture;
  }
  if (!origin_) origin_ = options_.clock == ClockOrigin::Start ? picture->time : 0;
  picture->time -= *origin_;
  if (picture->frame && !format_) {
    format_ = video_->first_format;
    if (!moved_) format_->size = size_of_frames(*picture->frame, decoded_, *video_);
    format_->pixel_format = picture->frame->format;
  }
  return picture;
}

std::optional<TimedPicture> PictureStream::next_indexed(const PictureFilter& wanted, Call& call) {
  const FrameTable& table = indexed_->index()->table();
  if (next_frame_ >= table.frame_count()) return std::nullopt;
  TimedPicture picture{
      {{{}, Fate::PassedOver}, nullptr}, table.times[next_frame_], table.duration_of(next_frame_)};
  if (!wanted || wanted({given_, picture.time, picture.time + picture.duration})) {
    Outcome outcome = fetch_picture(*indexed_, next_frame_, settings_.threads, call);
    picture.fate = outcome.fate;
    picture.frame = std::move(outcome.picture);
  }
  ++next_frame_;
  return picture;
}

void PictureStream::seek(double seconds, SeekTo target, Call& call) {
  if (!demuxer_.input().seekable()) {
    if (target == SeekTo::Keyframe || seconds <= last_time_) {
      throw UnsupportedError(call.source(),
                             "it cannot seek, so it can only skip forward to an "
                             "exact time; pass a file to go back or to a keyframe");
    }
    seek_ = {seconds};
    given_ = 0;
    return;
  }
  seek_ = {seconds, target};
  decoded_ = given_ = 0;
  seeking_ = true;
  if (indexed_ || !seek_by_container(call)) seek_by_index(call);
  seeking_ = false;
}

bool PictureStream::seek_by_container(Call& call) {
  if (!seeks_by_container(demuxer_, video(call), call)) return false;
  if (!origin_) origin_ = clock_origin(demuxer_, options_, call);
  linear_.reset();
  const double time = seek_.seconds + *origin_;
  const AVStream& stream = demuxer_.stream();
  moved_ = stream.start_time == AV_NOPTS_VALUE ||
           time > av::to_seconds(stream.start_time, stream.time_base);
  if (moved_) return seek_to_keyframe(demuxer_, *video_, time + kTimeEpsilon, call);
  demuxer_.rewind(call);
  return true;
}

void PictureStream::seek_by_index(Call& call) {
  if (!indexed_) {
    auto index =
        std::make_shared<const StreamIndex>(IndexRequest{.input = demuxer_.input(),
                                                         .choice = demuxer_.choice(),
                                                         .decoder = settings_,
                                                         .cache_folder = options_.index_cache,
                                                         .clock = options_.clock,
                                                         .opened = &demuxer_},
                                            call);
    if (!format_) {
      format_ = index->video().first_format;
      format_->pixel_format = demuxer_.stream().codecpar->format;
    }
    indexed_.emplace(std::move(index), settings_, make_pool(settings_.threads), 0);
    linear_.reset();
  }
  moved_ = true;
  const GopInspection gops = indexed_->index()->gops();
  const FrameTable& table = gops.table();
  FrameNumber first = first_frame_from_time(table, seek_.seconds);
  if (seek_.target == SeekTo::Keyframe && given_ > 0) {
    first = first_frame_from_time(table, first_time_);
  } else if (seek_.target == SeekTo::Keyframe && seek_.seconds < table.end_time) {
    const FrameNumber shown = std::max(last_frame_until(table, seek_.seconds), 0);
    first = table.gops[gops.true_gop_until(table.gop_of(shown), call)].first_frame;
  }
  // It may be taking over from a seek by the container, some frames on. Those are counted, since
  // the next may share the last one's time.
  next_frame_ = first + static_cast<FrameNumber>(given_);
}

}  // namespace surereel::detail
