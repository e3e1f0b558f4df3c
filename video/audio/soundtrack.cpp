#include "audio/soundtrack.h"

#include <algorithm>
#include <utility>

#include "av/compat.h"

namespace surereel::detail {
namespace {

std::unique_ptr<av::Demuxer> open_unedited(const av::Demuxer& edited, const Options& options,
                                           Call& call) {
  av::Input input = edited.input();
  input.demuxer_options["ignore_editlist"] = std::string("1");
  const auto earlier = edited.container().streams().first(edited.stream().index);
  const auto is_audio = [](const AVStream* stream) { return av::type_of(*stream) == "audio"; };
  const av::StreamChoice same{"audio", av::StreamChoice::Rule::Numbered,
                              static_cast<int>(std::ranges::count_if(earlier, is_audio))};
  return std::make_unique<av::Demuxer>(std::move(input), same, av::Probing::IfNeeded,
                                       options.pixel_limit, call);
}

/// A view of the samples [first, last).
av::FramePtr samples_between(const AVFrame& whole, int first, int last) {
  av::FramePtr part(av::allocated(av_frame_clone(&whole)));
  const av::AudioFormat format = av::audio_format_of(whole);
  const int planes = av_sample_fmt_is_planar(format.sample_format) != 0 ? format.channels : 1;
  const std::ptrdiff_t step = av_get_bytes_per_sample(format.sample_format);
  for (int plane = 0; plane < planes; ++plane) {
    part->extended_data[plane] += step * first * (format.channels / planes);
  }
  part->nb_samples = last - first;
  return part;
}

}  // namespace

Soundtrack::Soundtrack(av::Demuxer& demuxer, const Options& options, Call& call, double origin)
    : origin_(origin),
      edits_(av::several_edits(demuxer, call)),
      unedited_(edits_.empty() ? nullptr : open_unedited(demuxer, options, call)),
      demuxer_(unedited_ ? *unedited_ : demuxer),
      decode_(demuxer_, call.source()) {}

std::optional<TimedSound> Soundtrack::next(Call& call) {
  std::optional<TimedSound> sound = edits_.empty() ? decode_.next(call) : next_edited(call);
  if (sound) sound->time -= origin_;
  return sound;
}

std::optional<TimedSound> Soundtrack::next_edited(Call& call) {
  for (; current_ < edits_.size(); call.check()) {
    const av::Edit& edit = edits_[current_];
    hold_next_of(edit, call);
    std::optional<TimedSound> part = held_part_of(edit);
    if (held_ && held_->end() < edit.media_end()) {
      held_.reset();
    } else {
      ++current_;
      pending_offset_ = 0;
    }
    if (part) return part;
  }
  return std::nullopt;
}

void Soundtrack::move_before(double seconds, Call& call) {
  seconds += origin_;
  if (edits_.empty()) {
    decode_.move_before(seconds, call);
    return;
  }
  // Past the end it stays in the last edit, so that a range there is clamped to the stream.
  const auto edit =
      std::ranges::upper_bound(edits_.begin(), edits_.end() - 1, seconds, {}, &av::Edit::end);
  current_ = edit - edits_.begin();
  pending_offset_ = std::clamp(seconds - edit->start, 0.0, edit->duration);
  given_until_ = -HUGE_VAL;
}

void Soundtrack::restart_before(double seconds, std::int64_t offset, Call& call) {
  if (edits_.empty()) {
    seconds += origin_;
  } else {
    move_before(seconds, call);
    held_.reset();
    seconds = edits_[current_].media_start + std::exchange(pending_offset_, {}).value_or(0);
  }
  decode_.restart_before(seconds, offset, call);
}

void Soundtrack::hold_next_of(const av::Edit& edit, Call& call) {
  if (pending_offset_) {
    const double wanted = edit.media_start + *pending_offset_;
    if (!held_ || wanted < held_->time || wanted >= held_->end()) {
      held_.reset();
      decode_.move_before(wanted, call);
    }
    pending_offset_.reset();
  }
  if (!held_) held_ = decode_.next(call);
}

std::optional<TimedSound> Soundtrack::held_part_of(const av::Edit& edit) {
  if (!held_) return std::nullopt;
  const TimedSound& whole = *held_;
  const double rate = whole.frame->sample_rate;
  const auto sample_at = [&](double media_time) {
    return static_cast<int>(std::lround(
        std::clamp<double>((media_time - whole.time) * rate, 0, whole.frame->nb_samples)));
  };
  const int first = sample_at(edit.media_start);
  const int last = sample_at(edit.media_end());
  if (first == last) return std::nullopt;
  const double time = edit.start + std::max(whole.time + first / rate - edit.media_start, 0.0);
  // Edits need not fall on samples, and less than one is no gap.
  const bool follows_on = std::abs(time - given_until_) * rate < 1;
  given_until_ = (follows_on ? given_until_ : time) + (last - first) / rate;
  return TimedSound{samples_between(*whole.frame, first, last), time, follows_on, whole.damaged};
}

}  // namespace surereel::detail
