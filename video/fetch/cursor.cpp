#include "fetch/cursor.h"

#include <algorithm>

#include "stream/decode_cost.h"
#include "stream/tables.h"

namespace surereel::detail {

Cursor::Cursor(std::shared_ptr<const StreamIndex> index, const GopInspection& gops,
               const DecoderSettings& settings, std::shared_ptr<const DecoderPool> pool)
    : index_(std::move(index)),
      gops_(gops),
      table_(gops.table()),
      settings_(settings),
      pool_(std::move(pool)),
      feed_(index_->source(), table_) {
  // Pictures that were decoded to be counted are checked by their pixels.
  settings_.rough = settings.motion && table_.digests.empty();
}

std::optional<Position> Cursor::position() const {
  if (!run_) return std::nullopt;
  return Position{std::max({start_.first_frame, last_out_ + 1, last_skipped_ + 1}), next_packet_,
                  run_->finished() || !pruner_.can_go_on()};
}

std::size_t Cursor::memory_bytes() const {
  constexpr std::size_t kDemuxerBytes = std::size_t{256} << 10;
  return kDemuxerBytes + (run_ ? run_->memory_bytes() : 0);
}

void Cursor::retire() {
  if (run_) run_->retire();
  run_.reset();
}

void Cursor::start_at(std::size_t gop, int threads, Call& call) {
  retire();
  settings_.threads = threads;
  run_.emplace(index_->video(), gops_.headers_of(gop, call), settings_, *pool_);
  pruner_ = {};
  start_ = table_.gops[gop];
  next_packet_ = start_.packet;
  last_out_ = last_skipped_ = kNoFrame;
}

bool Cursor::should_finish(const Step& step, const RunOptions& options) const {
  if (next_packet_ == table_.packet_count()) return true;
  // Where packets are not simply frames, a picture may need some after its own.
  if (next_packet_ <= step.last_packet || run_->awaits_field() ||
      table_.was_decoded(step.last_packet)) {
    return false;
  }
  if (options.ending == Ending::Stop) return true;
  if (options.ending == Ending::Stream && run_->threads() >= options.threads) return false;
  // Nothing is lost by stopping before a GOP that does not lean on this one.
  const auto gop = std::ranges::lower_bound(table_.gops, next_packet_, {}, &Gop::packet);
  if (gop == table_.gops.end() || gop->packet != next_packet_) return false;
  const PacketNumber after = next_packet_ + 1;
  const bool open = after < table_.packet_count() && table_.packets[after].frame != kNoFrame &&
                    table_.packets[after].frame < gop->first_frame;
  return !open && gops_.trusts(gop - table_.gops.begin());
}

bool Cursor::is_wanted(FrameNumber frame, const Step& step, const RunOptions& options) const {
  return frame >= start_.first_frame &&
         (frame >= options.keep_from || !step.fills_of(frame).empty());
}

const AVPacket* Cursor::read(PacketNumber number, const Step& step, const RunOptions& options,
                             Call& call) {
  const auto whole = [&](PacketNumber packet) -> const AVPacket& {
    return feed_.get(packet, call);
  };
  if (!is_pruned(*index_)) return &whole(number);
  const auto is_sent = [&](PacketNumber packet) {
    return !options.prunes || is_wanted(table_.packets[packet].frame, step, options);
  };
  const bool goes_on = options.may_go_on || options.ending != Ending::Stop;
  return pruner_.get(number, {whole, is_sent, step.last_packet, goes_on}, call);
}

void Cursor::skip(FrameNumber frame, Call& call) {
  last_skipped_ = std::max(last_skipped_, frame);
  ++call.counters().frames_skipped;
}

bool Cursor::feed(const Step& step, const RunOptions& options, Call& call) {
  const PacketNumber number = next_packet_++;
  const PacketEntry& entry = table_.packets[number];
  const AVPacket* const found = read(number, step, options, call);
  if (options.bytes != nullptr) options.bytes->pass(entry.offset);
  if (found == nullptr) {
    skip(entry.frame, call);
    return true;
  }
  const AVPacket& packet = *found;
  const PacketFacts facts = run_->inspect(packet);
  Ticket ticket = ticket_for(number, packet, facts);
  // After a seek, a demuxer may give a packet as another of an MP4's edits has it.
  ticket.hidden = entry.frame == kNoFrame;
  if (!table_.was_decoded(number)) {
    if (number == start_.packet && number > 0 && !facts.entry) return false;
    if (facts.disposable && !is_wanted(entry.frame, step, options)) {
      skip(entry.frame, call);
      return true;
    }
    ticket.pts = entry.timestamp;
    if (!ticket.hidden) ticket.expect = Expect::Picture;
  }
  run_->send(packet, facts, ticket, call);
  return true;
}

FrameNumber Cursor::identify(const Picture& picture, const Call& call) const {
  const auto packet = static_cast<PacketNumber>(picture.ticket.number);
  const FrameNumber first = table_.packets[packet].frame;
  if (first < start_.first_frame) return kNoFrame;
  if (first < last_out_ && table_.digest_of(first) == kNoDigest && !run_->saw_trouble()) {
    throw_disordered(call.source());
  }
  return table_.frame_from(packet, last_out_);
}

bool Cursor::agrees_with_table(FrameNumber frame, Picture& picture) const {
  const std::uint32_t digest = table_.digest_of(frame);
  if (digest == kNoDigest) return true;
  picture.fate = digest == kDamagedDigest ? Fate::Damaged : Fate::Intact;
  return digest == kDamagedDigest ||
         (digest != kLostDigest && (start_.packet == 0 || digest == digest_of(*picture.frame)));
}

RunResult Cursor::run(const Step& step, const RunOptions& options, const Sink& sink, Call& call) {
  if (step.gop) start_at(*step.gop, options.threads, call);
  bool false_entry = false;
  const std::function<bool()> feed_next = [&] {
    if (should_finish(step, options)) return false;
    false_entry = !feed(step, options, call);
    return !false_entry;
  };
  while (last_out_ < step.fills.back().frame) {
    call.check();
    std::optional<Picture> picture = run_->next(feed_next, call);
    if (!picture) break;
    const FrameNumber frame = identify(*picture, call);
    if (frame == kNoFrame) continue;
    // Where a loss is placed is only a guess, so it passes over no other frame.
    if (picture->frame || frame == last_out_ + 1) last_out_ = frame;
    if (is_wanted(frame, step, options) && picture->frame && agrees_with_table(frame, *picture)) {
      sink(frame, *picture);
    }
  }
  if (!false_entry) return run_->saw_trouble() ? RunResult::Troubled : RunResult::Clean;
  run_.reset();
  gops_.distrust(step.gop.value_or(0), call);
  return RunResult::FalseGop;
}

}  // namespace surereel::detail
