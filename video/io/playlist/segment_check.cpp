#include "io/playlist/segment_check.h"

#include <algorithm>
#include <array>
#include <cerrno>

#include "surereel/error.h"

namespace surereel::detail {
namespace {

constexpr std::size_t kTsPacket = 188;
constexpr char kTsSync = 0x47;

std::uint64_t number_in(std::string_view bytes) {
  std::uint64_t number = 0;
  for (const char byte : bytes) number = number << 8U | static_cast<std::uint8_t>(byte);
  return number;
}

/// Some hosts put a picture's header before the packets.
bool holds_ts_packets(std::string_view head) {
  constexpr std::size_t kEnough = 5;
  for (std::size_t start = 0; start < head.size(); ++start) {
    std::size_t count = 0;
    std::size_t at = start;
    for (; at < head.size() && head[at] == kTsSync; at += kTsPacket) ++count;
    if (count >= kEnough || (start == 0 && count > 1 && at >= head.size())) return true;
  }
  return false;
}

class CheckedSegment final : public ByteStore {
 public:
  CheckedSegment(StorePtr bytes, std::shared_ptr<SegmentHistory> history)
      : bytes_(std::move(bytes)), history_(std::move(history)) {}

  std::size_t read(std::int64_t offset, std::span<std::byte> into, Call& call) override {
    const std::size_t count = bytes_->read(offset, into, call);
    // FFmpeg seeks only in a DASH representation that is one whole file.
    if (offset != walked_) return count;
    walked_ += static_cast<std::int64_t>(count);
    pending_.append(reinterpret_cast<const char*>(into.data()), count);
    const bool at_end = count == 0 || walked_ == bytes_->size();
    if (history_->format == kTransportStream) {
      walk_packets(at_end, call);
    } else {
      walk_boxes(at_end, call);
    }
    return count;
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return bytes_->size(); }
  void check_unchanged(Call& call) const override { bytes_->check_unchanged(call); }

 private:
  void walk_packets(bool at_end, const Call& call) {
    std::size_t at = pending_.find(kTsSync);
    for (; at != std::string::npos && at + kTsPacket <= pending_.size();
         at = pending_.find(kTsSync, at + kTsPacket)) {
      note_packet(std::string_view(pending_).substr(at, kTsPacket));
    }
    pending_.erase(0, at);
    if (has_video_ && history_->video_ended) {
      throw_bad_segment(call, "the segment before it holds no video");
    }
    if (!at_end) return;
    if (!pending_.empty()) throw_bad_segment(call, "it is cut short");
    if (!has_video_ && (!has_sound_ || (history_->had_video && !history_->had_sound))) {
      throw_bad_segment(call, "it holds no video");
    }
    history_->video_ended = history_->had_video && !has_video_;
    history_->had_video = history_->had_video || has_video_;
    history_->had_sound = history_->had_sound || has_sound_;
  }

  void note_packet(std::string_view packet) {
    const std::uint64_t header = number_in(packet.substr(0, 4));
    const bool starts_unit = (header & 0x400000U) != 0;
    const std::size_t payload = (header & 0x20U) != 0 ? 5 + number_in(packet.substr(4, 1)) : 4;
    if (!starts_unit || payload + 4 > packet.size()) return;
    const std::uint64_t start_code = number_in(packet.substr(payload, 4));
    if (start_code >> 8U != 1) return;
    // Other kinds of stream are taken for sound, since AC-3's is a private one.
    (start_code >> 4U == 0x1E ? has_video_ : has_sound_) = true;
  }

  void walk_boxes(bool at_end, const Call& call) {
    std::string_view rest = pending_;
    for (;;) {
      const std::size_t passed = std::min<std::uint64_t>(box_left_, rest.size());
      box_left_ -= passed;
      rest.remove_prefix(passed);
      if (rest.size() < 8) break;
      const std::uint64_t size = number_in(rest.substr(0, 4));
      if (size == 1 && rest.size() < 16) break;
      open_ended_ = size == 0;
      box_left_ = open_ended_ ? UINT64_MAX : size == 1 ? number_in(rest.substr(8, 8)) : size;
      if (box_left_ < 8) throw_bad_segment(call, "its boxes are damaged");
      const std::string_view type = rest.substr(4, 4);
      if (type == "mdat" || type == "moof") has_video_ = type == "mdat";
    }
    pending_.erase(0, pending_.size() - rest.size());
    if (!at_end) return;
    if (!pending_.empty() || (box_left_ > 0 && !open_ended_)) {
      throw_bad_segment(call, "it is cut short");
    }
    if (!has_video_) throw_bad_segment(call, "it holds no video");
  }

  StorePtr bytes_;
  std::shared_ptr<SegmentHistory> history_;
  std::int64_t walked_ = 0;
  /// The start of a packet or of a box's header.
  std::string pending_;
  std::uint64_t box_left_ = 0;
  bool open_ended_ = false;
  bool has_video_ = false;
  bool has_sound_ = false;
};

}  // namespace

std::string_view segment_format(std::string_view head) {
  constexpr std::array<std::string_view, 10> kFirstBoxes{"ftyp", "styp", "moov", "moof", "sidx",
                                                         "emsg", "prft", "free", "skip", "uuid"};
  if (head.size() < 8) return {};
  if (std::ranges::count(kFirstBoxes, head.substr(4, 4)) > 0) return kMp4;
  if (holds_ts_packets(head)) return kTransportStream;
  // A header, or a cluster.
  if (head.starts_with("\x1A\x45\xDF\xA3") || head.starts_with("\x1F\x43\xB6\x75")) return "webm";
  // A tag, or a frame of MPEG audio or of AC-3.
  const std::uint64_t sync = number_in(head.substr(0, 2));
  return head.starts_with("ID3") || sync >= 0xFFE0 || sync == 0x0B77 ? "audio" : "";
}

StorePtr checked_segment(StorePtr bytes, std::shared_ptr<SegmentHistory> history) {
  if (history->format != kTransportStream && history->format != kMp4) return bytes;
  return std::make_shared<CheckedSegment>(std::move(bytes), std::move(history));
}

void throw_bad_segment(const Call& call, const std::string& cause) {
  throw ReadError(call.source(), cause, EBADMSG);
}

}  // namespace surereel::detail
