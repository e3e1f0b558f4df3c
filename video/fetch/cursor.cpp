#include "fetch/cursor.h"

#include <algorithm>

#include "decode/linear_decode.h"
#include "stream/tables.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

/// Makes `into` the packet with `prefix` before its bytes.
void copy_packet(const AVPacket& packet, ByteSpan prefix, AVPacket& into) {
  av_packet_unref(&into);
  if (prefix.empty()) {
    if (av_packet_ref(&into, &packet) < 0) throw std::bad_alloc();
    return;
  }
  if (av_new_packet(&into, static_cast<int>(prefix.size()) + packet.size) < 0 ||
      av_packet_copy_props(&into, &packet) < 0) {
    throw std::bad_alloc();
  }
  std::ranges::copy(bytes_of(packet), std::ranges::copy(prefix, into.data).out);
}

}  // namespace

Cursor::Cursor(std::shared_ptr<const StreamIndex> index, const DecoderSettings& settings)
    : index_(std::move(index)),
      table_(index_->table()),
      settings_(settings),
      feed_(*index_),
      inspector_(index_->coding().inspector()) {}

std::optional<Position> Cursor::position() const {
  if (!decoder_) return std::nullopt;
  return Position{std::max({entry_.first_frame, last_out_ + 1, last_skipped_ + 1}), next_packet_,
                  decoder_->draining()};
}

std::size_t Cursor::memory_bytes() const {
  const Size size = index_->first_format().size;
  const std::size_t threads = decoder_ ? decoder_->threads() : 1;
  const std::size_t picture = std::size_t{2} * size.width * size.height;
  // The pictures that a decoder refers to or has in hand, and its own tables and stacks.
  return (8 + 2 * threads) * picture + threads * (std::size_t{2} << 20);
}

bool Cursor::start_at(const Key& key, PacketNumber last, int threads, Call& call) {
  const PacketFacts facts = inspect(inspector_, feed_.get(key.packet, last, call));
  if (table_.kind == TableKind::SampleTable && key.packet > 0 && !facts.entry) return false;
  // A decoded table's streams have state that a flush does not clear, such as a canvas.
  const bool renew = !decoder_ || decoder_->threads() != threads ||
                     (headers_replaced_ && !facts.self_sufficient) ||
                     (table_.kind == TableKind::Decoded && key.packet == 0);
  if (renew) {
    decoder_.reset();
    settings_.threads = threads;
    decoder_.emplace(index_->coding(), settings_, call.source());
    headers_replaced_ = false;
  } else {
    decoder_->reset();
  }
  from_start_ = renew && key.packet == 0;
  entry_ = key;
  next_packet_ = key.packet;
  last_out_ = last_skipped_ = kNoFrame;
  return true;
}

bool Cursor::should_drain(const Step& step, const RunOptions& options, Call& call) {
  if (next_packet_ == table_.packet_count()) return true;
  // In a decoded table a picture may need packets after its own, such as its second field.
  if (next_packet_ <= step.last_packet || table_.kind == TableKind::Decoded) return false;
  if (options.ending == Ending::Stop) return true;
  if (options.ending == Ending::Stream && decoder_->threads() >= options.threads) return false;
  // Nothing is lost by stopping before a key whose GOP does not lean on this one.
  const auto key = std::ranges::lower_bound(table_.keys, next_packet_, {}, &Key::packet);
  if (key == table_.keys.end() || key->packet != next_packet_) return false;
  const PacketNumber after = next_packet_ + 1;
  const bool open_gop = after < table_.packet_count() && table_.packets[after].frame != kNoFrame &&
                        table_.packets[after].frame < key->first_frame;
  return !open_gop && inspect(inspector_, feed_.get(next_packet_, next_packet_, call)).entry;
}

void Cursor::feed(const Step& step, const RunOptions& options, Call& call) {
  if (should_drain(step, options, call)) return decoder_->drain_everything();
  const AVPacket& packet = feed_.get(next_packet_, step.last_packet, call);
  const PacketNumber number = next_packet_++;
  const PacketEntry& entry = table_.packets[number];
  const PacketFacts facts = inspect(inspector_, packet);
  SentPacket sent = describe_packet(number, packet, facts);
  if (table_.kind != TableKind::Decoded) {
    const bool reachable = entry.frame >= entry_.first_frame;
    const bool kept = reachable && (entry.frame >= options.keep_from ||
                                    std::ranges::binary_search(step.frames, entry.frame));
    if (facts.disposable && !kept) {
      last_skipped_ = std::max(last_skipped_, entry.frame);
      ++call.counters().frames_skipped;
      return;
    }
    sent.pts = entry.timestamp;
    if (reachable) sent.expect = Expect::Picture;
  }
  const bool primed = number == entry_.packet && number > 0;
  copy_packet(packet, primed ? index_->primer() : ByteSpan(), *outgoing_);
  headers_replaced_ = headers_replaced_ || (number > 0 && !facts.headers.empty());
  decoder_->send(*outgoing_, sent);
}

FrameNumber Cursor::identify(const Picture& picture, Call& call) const {
  constexpr FrameNumber kFurthestSibling = 64;
  FrameNumber frame = table_.packets[picture.packet.number].frame;
  if (frame == kNoFrame || frame < entry_.first_frame) return kNoFrame;
  if (frame > last_out_) return frame;
  if (table_.kind == TableKind::Decoded) {
    // Its packet has given a frame already, and the table may list another for it.
    const FrameNumber end = std::min(last_out_ + kFurthestSibling, table_.frame_count());
    for (frame = last_out_ + 1; frame < end; ++frame) {
      if (table_.packet_of[frame] == picture.packet.number) return frame;
    }
  } else if (frame < last_out_ && !decoder_->ledger().saw_trouble()) {
    throw FormatError(call.source(),
                      "its pictures come out in another order than its times say, "
                      "so they cannot be numbered; read it with VideoReader");
  }
  return kNoFrame;
}

bool Cursor::is_exact(FrameNumber frame, const Picture& picture) const {
  return table_.kind != TableKind::Decoded || from_start_ || table_.digests[frame] == 0 ||
         table_.digests[frame] == digest_of(*picture.frame);
}

RunResult Cursor::run(const Step& step, const RunOptions& options, const Sink& sink, Call& call) {
  if (step.entry && !start_at(*step.entry, step.last_packet, options.threads, call)) {
    return RunResult::FalseKey;
  }
  while (last_out_ < step.frames.back()) {
    call.check();
    std::optional<Picture> picture = decoder_->receive(call);
    if (!picture && decoder_->draining()) break;
    if (!picture) {
      feed(step, options, call);
    } else if (const FrameNumber frame = identify(*picture, call); frame != kNoFrame) {
      last_out_ = frame;
      if (frame < options.keep_from && !std::ranges::binary_search(step.frames, frame)) continue;
      if (table_.kind == TableKind::Decoded) picture->damaged = table_.digests[frame] == 0;
      if (is_exact(frame, *picture)) sink(frame, *picture);
    }
  }
  return decoder_->ledger().saw_trouble() ? RunResult::Troubled : RunResult::Clean;
}

}  // namespace surereel::detail
