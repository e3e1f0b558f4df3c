#include "decode/software/software_decoder.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "av/codec_context.h"
#include "av/compat.h"
#include "av/decoder_choice.h"
#include "base/limits.h"
#include "decode/software/stamps.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

/// Keeps the packets inside a decoder within what the ledger remembers.
constexpr int kMostDecoderThreads = 64;
constexpr int kMostErrorsInARow = 256;
constexpr std::int64_t kFillerTag = -1;

int thread_types(AVCodecID codec, const DecoderSpec& spec) {
  // Each frame thread keeps a grain message of its own.
  const int frames = spec.film_grain ? 0 : FF_THREAD_FRAME;
  if (codec == AV_CODEC_ID_HEVC && spec.settings.no_hevc_slice_threads) return frames;
  if (spec.video.traits->has(av::kFrameThreadsHideDamage)) return FF_THREAD_SLICE;
  return frames | FF_THREAD_SLICE;
}

const AVCodec& decoder_for(const DecoderSpec& spec, const std::string& source) {
  if (!spec.needs_libvpx()) return av::require_decoder(spec.video.codec->codec_id, source);
  const char* name = spec.video.traits->alpha_decoder;
  if (const AVCodec* decoder = avcodec_find_decoder_by_name(name)) return *decoder;
  throw UnsupportedError(source,
                         "its alpha needs an FFmpeg that was built with libvpx, as the wheel's is");
}

const std::string& extradata_for(const DecoderSpec& spec) {
  const auto& [record, units, transfer] = spec.headers;
  if (spec.video.traits->has(av::kKeepsRecordTags) && !units.empty()) return units;
  return record.empty() && has_units(spec.video.syntax) ? units : record;
}

std::string filler_for(const DecoderSpec& spec) {
  const Syntax syntax = spec.video.syntax;
  const std::string unit(spec.video.traits->filler);
  if (unit.empty()) return {};
  const int length_size = PacketInspector(syntax, {.record = spec.headers.record}).length_size();
  const auto last = static_cast<char>(length_size == 0 ? 1 : unit.size());
  return std::string(length_size == 0 ? 3 : length_size - 1, '\0') + last + unit;
}

}  // namespace

SoftwareDecoder::SoftwareDecoder(const DecoderSpec& spec, const std::string& source)
    : traits_(*spec.video.traits),
      pixel_limit_(spec.settings.pixel_limit),
      forgets_(traits_.has(av::kFlushForgets) && !spec.film_grain && !spec.needs_libvpx()),
      drain_drops_motion_(spec.settings.motion && traits_.has(av::kDrainDropsMotion)) {
  const AVCodec& codec = decoder_for(spec, source);
  context_ = av::make_quiet_context(*spec.video.codec, &codec);
  av::set_extradata(*context_, extradata_for(spec));
  context_->max_pixels = av::padded_pixel_limit(pixel_limit_);
  // Otherwise a crop on the left is rounded down, to keep rows aligned.
  context_->flags |= AV_CODEC_FLAG_UNALIGNED;
  context_->thread_count = std::min(spec.settings.threads, kMostDecoderThreads);
  context_->thread_type = thread_types(codec.id, spec);
  if (av::kH264ThreadsLoseErrors && traits_.has(av::kFrameThreadsLoseFlags) &&
      spec.settings.threads > 1 && !spec.film_grain) {
    watch_.emplace(*context_);
  }
  // When strict, it takes the deepest reordering that the stream's level allows.
  if (traits_.has(av::kGuessesReordering) && !spec.settings.live) {
    context_->strict_std_compliance = FF_COMPLIANCE_STRICT;
  }
  if (spec.settings.motion) context_->flags2 |= AV_CODEC_FLAG2_EXPORT_MVS;
  if (spec.settings.rough) context_->skip_loop_filter = context_->skip_idct = AVDISCARD_ALL;
  stamped_ = traits_.has(av::kLeavesPicturesUnfinished) && !spec.needs_libvpx();
  if (stamped_) stamp_pictures_of(*context_);
  av::open_decoder(*context_, source);
  if (context_->active_thread_type == FF_THREAD_FRAME) filler_ = filler_for(spec);
}

void SoftwareDecoder::note_fault(bool draining, DecoderOutput& output, const Call& call) const {
  av::throw_if_out_of_memory();
  check_pixel_limit(call.source(), {context_->height, context_->width}, pixel_limit_);
  // Frame threads report on the oldest packet, unless a filter splits packets on their way in.
  const bool prompt =
      context_->thread_count == 1 || context_->active_thread_type == FF_THREAD_SLICE;
  if (in_flight_.empty() || draining || (!prompt && filler_.empty())) {
    output.unplaced_fault = output.unplaced_fault || filler_.empty();
  } else if (const auto tag = prompt ? in_flight_.back() : in_flight_.front(); tag != kFillerTag) {
    output.faulty.push_back(tag);
  }
}

void SoftwareDecoder::exchange(const AVPacket* packet, DecoderOutput& output, Call& call) {
  const bool draining = packet == nullptr;
  if (!draining) in_flight_.push_back(packet->pts);
  if (std::ssize(in_flight_) > context_->thread_count) in_flight_.pop_front();
  errno = 0;
  if (avcodec_send_packet(context_.get(), packet) < 0) note_fault(draining, output, call);
  if (watch_ && !draining && std::ssize(in_flight_) == context_->thread_count) {
    // Once every thread has a packet, FFmpeg waits for the oldest.
    watch_->read_until(in_flight_.front());
  }
  for (int errors = 0; errors < kMostErrorsInARow;) {
    const int status = avcodec_receive_frame(context_.get(), spare_.get());
    if (status == AVERROR_EOF || (status == AVERROR(EAGAIN) && !draining)) break;
    errors = status < 0 ? errors + 1 : 0;
    if (status < 0) {
      note_fault(draining, output, call);
      continue;
    }
    av::FramePtr frame = std::exchange(spare_, av::make_frame());
    ++call.counters().frames_decoded;
    check_pixel_limit(call.source(), {frame->height, frame->width}, pixel_limit_);
    const std::int64_t tag = frame->pts;
    if (drain_drops_motion_ && tag == kFillerTag) continue;
    const bool corrupt = (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0;
    const bool unvouched = corrupt && (context_->flags2 & AV_CODEC_FLAG2_SHOW_ALL) != 0;
    const bool flawed = frame->decode_error_flags != 0 || corrupt ||
                        (stamped_ && has_stamp(*frame)) || (watch_ && watch_->is_flawed(tag));
    const bool lags = !filler_.empty() && !draining && in_flight_.front() != kFillerTag;
    output.pictures.push_back(
        {std::move(frame), tag, flawed, lags ? in_flight_.front() : INT64_MAX, unvouched});
  }
}

DecoderOutput SoftwareDecoder::decode(AVPacket& packet, std::int64_t tag, Call& call) {
  // Every decoder of every version hands a packet's pts on to its picture, so that is the tag.
  packet.pts = tag;
  // A hidden picture has to come out too, or damage to it would go unseen.
  packet.flags &= ~AV_PKT_FLAG_DISCARD;
  DecoderOutput output;
  exchange(&packet, output, call);
  if (drain_drops_motion_ && !output.pictures.empty() && output.pictures.back().tag != tag) {
    last_anchor_ = av::make_packet();
    av::copy_packet(packet, {}, *last_anchor_);
  }
  return output;
}

/// An I or P picture is held until the next is decoded, so its own packet is sent again.
void SoftwareDecoder::push_out_last_anchor(DecoderOutput& output, Call& call) {
  const av::PacketPtr again = std::move(last_anchor_);
  again->pts = kFillerTag;
  exchange(again.get(), output, call);
}

/// A drain hands pictures out before their threads have flagged them, and reports errors for no
/// packet in particular. Each filler waits for one thread instead.
void SoftwareDecoder::wait_for_threads(DecoderOutput& output, Call& call) {
  const av::PacketPtr filler = av::make_packet();
  av::join_into(*filler, bytes_of(filler_), {});
  filler->pts = kFillerTag;
  for (int waits = 1; waits < context_->thread_count; ++waits) exchange(filler.get(), output, call);
}

void SoftwareDecoder::give_unvouched() {
  if (traits_.has(av::kWaitsForRecovery)) context_->flags2 |= AV_CODEC_FLAG2_SHOW_ALL;
}

DecoderOutput SoftwareDecoder::drain(bool unvouched, Call& call) {
  DecoderOutput output;
  if (!filler_.empty()) wait_for_threads(output, call);
  if (last_anchor_) push_out_last_anchor(output, call);
  // After a start at a recovery point, FFmpeg 5's H.264 would drop the pictures that it decoded
  // before that point came out.
  if (unvouched) give_unvouched();
  const std::size_t vouched = output.pictures.size();
  exchange(nullptr, output, call);
  for (std::size_t i = vouched; unvouched && i < output.pictures.size(); ++i) {
    output.pictures[i].unvouched = true;
  }
  return output;
}

bool SoftwareDecoder::forget() {
  if (!forgets_) return false;
  avcodec_flush_buffers(context_.get());
  // Since FFmpeg 7.1, HEVC keeps a picture that is ready across a flush, and gives it afterwards.
  while (avcodec_receive_frame(context_.get(), spare_.get()) >= 0) av_frame_unref(spare_.get());
  context_->flags2 &= ~AV_CODEC_FLAG2_SHOW_ALL;
  if (watch_) watch_->after_flush();
  in_flight_.clear();
  return true;
}

}  // namespace surereel::detail
