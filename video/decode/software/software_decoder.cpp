#include "decode/software/software_decoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#include "av/codec_context.h"
#include "av/colour_tags.h"
#include "av/compat.h"
#include "av/decoder_choice.h"
#include "base/limits.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

/// The longest run of B-pictures that encoders write.
constexpr std::size_t kMostHeld = 17;
/// Keeps the packets inside a decoder within what the ledger remembers.
constexpr int kMostDecoderThreads = 64;
constexpr int kMostErrorsInARow = 256;

int thread_types(AVCodecID codec, const DecoderSettings& settings) {
  if (codec == AV_CODEC_ID_HEVC && settings.no_hevc_slice_threads) return FF_THREAD_FRAME;
  // Its frame threads hand a picture on before it is known whether that was damaged.
  if (codec == AV_CODEC_ID_MPEG4) return FF_THREAD_SLICE;
  return FF_THREAD_FRAME | FF_THREAD_SLICE;
}

}  // namespace

Decoder::Decoder(const VideoParameters& coding, const DecoderSettings& settings,
                 const std::string& source)
    : settings_(settings) {
  const AVCodec& codec = av::require_decoder(coding.parameters->codec_id, source);
  context_ = av::make_quiet_context(*coding.parameters, &codec);
  context_->max_pixels = av::padded_pixel_limit(settings.pixel_limit);
  context_->thread_count = std::min(settings.threads, kMostDecoderThreads);
  context_->thread_type = thread_types(codec.id, settings);
  if (av::kH264ThreadsLoseErrors && codec.id == AV_CODEC_ID_H264 && settings.threads > 1) {
    watch_.emplace(*context_);
  }
  // H.264 without a stated reordering depth guesses one, and drops a picture each time it guessed
  // too low. When strict, it takes the deepest that the stream's level allows.
  if (codec.id == AV_CODEC_ID_H264 && !settings.live) {
    context_->strict_std_compliance = FF_COMPLIANCE_STRICT;
  }
  av::open_decoder(*context_, source);
}

void Decoder::note(int status) {
  if (status >= 0) return;
  failing_ = true;
  ledger_.failed(settings_.threads == 1 || context_->active_thread_type == FF_THREAD_SLICE);
}

void Decoder::send(AVPacket& packet, SentPacket sent) {
  keyed_ = keyed_ || sent.entry || has_flag(packet, AV_PKT_FLAG_KEY);
  sent.unkeyed = !keyed_;
  sent.excused = sent.excused || !keyed_;
  sent.hurt = has_flag(packet, AV_PKT_FLAG_CORRUPT);
  ledger_.sent(sent);
  // Every decoder of every version hands a packet's pts on to its picture, so that is the tag.
  packet.pts = sent.number;
  // A hidden picture has to come out too, or damage to it would go unseen.
  packet.flags &= ~AV_PKT_FLAG_DISCARD;
  note(avcodec_send_packet(context_.get(), &packet));
  if (!watch_) return;
  for (const std::int64_t tag : watch_->after_send(sent.number)) ledger_.found_hurt(tag);
}

void Decoder::drain() {
  if (std::exchange(draining_, true)) return;
  note(avcodec_send_packet(context_.get(), nullptr));
}

void Decoder::drain_everything() {
  if (context_->codec_id == AV_CODEC_ID_H264) context_->flags2 |= AV_CODEC_FLAG2_SHOW_ALL;
  drain();
}

bool Decoder::pull(Call& call) {
  av::FramePtr frame = av::make_frame();
  for (int errors = 0; !ended_; ++errors) {
    if (std::exchange(failing_, false)) {
      check_pixel_limit(call.source(), {context_->height, context_->width}, settings_.pixel_limit);
    }
    const int status = avcodec_receive_frame(context_.get(), frame.get());
    if (status >= 0) break;
    if (status == AVERROR(EAGAIN) && !draining_) return false;
    if (errors > kMostErrorsInARow && !draining_) return false;
    ended_ = status == AVERROR_EOF || errors > kMostErrorsInARow;
    if (status != AVERROR_EOF) note(status);
  }
  if (ended_ || ledger_.empty()) return false;
  ++call.counters().frames_decoded;
  av::mend_colour_tags(*frame, frame->colorspace);
  check_pixel_limit(call.source(), {frame->height, frame->width}, settings_.pixel_limit);

  if (watch_) {
    for (const auto tag : watch_->after_receive(frame->pts, draining_)) ledger_.found_hurt(tag);
  }
  const SentPacket packet = ledger_.packet(frame->pts);
  // Most decoders predict from a grey picture when a stream starts between keyframes.
  const bool predicted =
      frame->pict_type == AV_PICTURE_TYPE_P || frame->pict_type == AV_PICTURE_TYPE_B;
  const bool from_nothing = packet.unkeyed && predicted && context_->codec_id != AV_CODEC_ID_H264;
  const bool flagged =
      frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0;
  ledger_.emerged(packet.number, flagged || from_nothing, frame->pict_type != AV_PICTURE_TYPE_B);
  held_.push_back({std::move(frame), packet});
  return true;
}

std::optional<Picture> Decoder::receive(Call& call) {
  while (held_.empty() || !ledger_.settled(held_.front().packet.number)) {
    if (held_.size() > kMostHeld) {
      ledger_.give_up_before(held_.front().packet.number);
    } else if (!pull(call)) {
      if (ended_) ledger_.give_up_before(INT64_MAX);
      if (!ended_ || held_.empty()) return std::nullopt;
    }
  }
  Picture picture = std::move(held_.front());
  held_.pop_front();
  picture.damaged = ledger_.damaged(picture.packet.number);
  return picture;
}

void Decoder::discard_output() {
  const av::FramePtr frame = av::make_frame();
  while (avcodec_receive_frame(context_.get(), frame.get()) >= 0) {
  }
}

void Decoder::reset() {
  // Since FFmpeg 7.1, HEVC keeps a picture that is ready across a flush, and gives it afterwards.
  discard_output();
  avcodec_flush_buffers(context_.get());
  discard_output();
  context_->flags2 &= ~AV_CODEC_FLAG2_SHOW_ALL;
  if (watch_) watch_->after_flush();
  ledger_ = {};
  held_.clear();
  draining_ = ended_ = keyed_ = failing_ = false;
}

}  // namespace surereel::detail
