// Note: counting frames
//
// The frames of a stream are those of a start-to-end decode, but headers can mostly foretell them:
// each packet is one picture, shown in the order of its rank. Doubt belongs to a GOP. Where the
// scan has any, as about a start between keyframes or a missing reference, that GOP is decoded.
// Decoding starts a GOP earlier, so that the decoder meets it as it would in a straight read, and
// stops at the first intact keyframe of a GOP that is in no doubt. With GOP 2 in doubt:
//
//     by headers | decoded            | by headers
//     GOP 0      | GOP 1, GOP 2       | GOP 3, GOP 4
//
// Invariant: the parts meet at a keyframe's own picture. Its leading pictures go to the part
// before.

#include <algorithm>
#include <array>
#include <utility>

#include "base/limits.h"
#include "index/table_builder.h"
#include "os/threads.h"
#include "stream/packet_feed.h"
#include "stream/packet_scan.h"
#include "stream/tables.h"

namespace surereel::detail {
namespace {

class FrameCounter {
 public:
  FrameCounter(av::Demuxer& demuxer, const ScanRequest& request, Call& call)
      : request_(request),
        call_(call),
        scan_(scan_packets(demuxer, request, call)),
        table_(scan_.table),
        may_be_cut_short_(demuxer.may_end_in_a_packet(call)),
        clock_(clock_of(demuxer, request.video)),
        source_{demuxer.input(), demuxer.choice(), request.decoder.pixel_limit} {
    for (PacketScan::Run& run : scan_.runs) run.doubtful = run.doubtful || request.decodes_all;
  }

  [[nodiscard]] Scanned count() {
    const std::vector<PacketScan::Run>& runs = scan_.runs;
    table_.packet_of.reserve(scan_.order.size());
    table_.times.reserve(scan_.order.size());
    for (std::size_t run = 0; run < runs.size();) {
      std::size_t doubt = run;
      while (doubt < runs.size() && !runs[doubt].doubtful) ++doubt;
      const bool decodes = doubt < runs.size() || may_be_cut_short_;
      const std::size_t end = decodes ? std::max<std::size_t>(doubt, 1) - 1 : doubt;
      for (; run < end; ++run) count_by_headers(run);
      if (decodes) run = count_by_decoding(run, doubt);
    }
    if (!has_picture_) throw_no_pictures(call_.source());
    finish_times();
    table_.gops = std::move(gops_);
    if (!table_.digests.empty()) table_.digests.resize(table_.times.size(), kNoDigest);
    table_.shrink_to_fit();
    return {std::move(table_), first_size_};
  }

 private:
  void add_frame(const PacketTimes& picture, bool lost) {
    const FrameNumber frame = table_.frame_count();
    check_index_limit(call_.source(), frame + 1);
    for (; sent_ < scan_.packets.size(); ++sent_) {
      if (std::cmp_greater(sent_, picture.number) && clock_.can_time(picture)) break;
      if (scan_.packets[sent_].shows_picture) clock_.sent(scan_.packets[sent_]);
    }
    const auto packet = static_cast<PacketNumber>(picture.number);
    if (table_.packets[packet].frame == kNoFrame) table_.packets[packet].frame = frame;
    table_.packet_of.push_back(packet);
    table_.times.push_back(clock_.next(picture, lost).time);
    has_picture_ = has_picture_ || !lost;
  }

  void count_by_headers(std::size_t run) {
    call_.check();
    const std::span<const PacketNumber> own = scan_.own_pictures(scan_.runs[run]);
    if (!own.empty()) {
      const Gop& key = table_.gops[run];
      if (table_.times.empty()) table_.starts_on_key = own.front() == 0;
      add_gop(gops_, {key.packet, table_.frame_count(), key.headers});
    }
    for (const PacketNumber packet : own) add_frame(scan_.packets[packet], false);
    if (run + 1 == scan_.runs.size()) return;
    for (const PacketNumber packet : scan_.leading_pictures(scan_.runs[run + 1])) {
      add_frame(scan_.packets[packet], false);
    }
  }

  /// The run whose keyframe this is, if that is in no doubt and has come out intact.
  [[nodiscard]] std::optional<std::size_t> run_opened_by(const Picture& picture) const {
    const auto& runs = scan_.runs;
    const auto run =
        std::ranges::lower_bound(runs, picture.ticket.number, {}, &PacketScan::Run::first);
    const bool opens = run != runs.end() && run->first == picture.ticket.number && !run->doubtful &&
                       picture.fate == Fate::Intact;
    return opens ? std::optional<std::size_t>(run - runs.begin()) : std::nullopt;
  }

  /// Returns the first run that it has not counted.
  std::size_t count_by_decoding(std::size_t first, std::size_t doubt) {
    const VideoParameters& video = request_.video;
    const ThreadLease threads(request_.decoder.threads);
    DecoderSettings settings = request_.decoder;
    settings.threads = threads.count();
    const Gop& start = table_.gops[first];
    const DecoderPool no_pool(0);
    DecodeRun run(video, first == 0 ? video.initial_headers : stated_headers(table_, start, video),
                  settings, no_pool);
    PacketNumber next = start.packet;
    const auto feed = [&] {
      if (next == table_.packet_count()) return false;
      const AVPacket& packet = packets_.get(next, call_);
      const PacketFacts facts = run.inspect(packet);
      // After a seek, a demuxer guesses other times, and may hide other pictures.
      Ticket ticket = ticket_for(next, packet, facts);
      const PacketScan::Packet& scanned = scan_.packets[next++];
      ticket.pts = scanned.pts;
      ticket.hidden = scanned.hidden;
      run.send(packet, facts, ticket, call_);
      return true;
    };
    std::size_t after_intact_run = 0;
    const auto counted = scan_.leading_pictures(scan_.runs[first]);
    while (const std::optional<Picture> picture = run.next(feed, call_)) {
      if (first > 0 && std::ranges::count(counted, picture->ticket.number) > 0) continue;
      if (picture->frame && !has_picture_) {
        first_size_ = size_of_frames(*picture->frame, table_.frame_count(), video);
      }
      if (const std::optional<std::size_t> opened = run_opened_by(*picture)) {
        // Trouble can outlast an open keyframe, so that one takes a whole GOP without any.
        const bool is_clear = scan_.runs[*opened].closed || after_intact_run == *opened;
        if (*opened > doubt && is_clear && !run.owes_losses()) return *opened;
        after_intact_run = *opened + 1;
      }
      if (picture->fate != Fate::Intact) after_intact_run = 0;
      if (may_be_cut_short_ && next == table_.packet_count() && run.may_be_cut_short(*picture)) {
        table_.truncated = true;
      } else {
        add_decoded(*picture);
      }
    }
    return scan_.runs.size();
  }

  void add_decoded(const Picture& picture) {
    const FrameNumber frame = table_.frame_count();
    const auto packet = static_cast<PacketNumber>(picture.ticket.number);
    const AVFrame* pixels = picture.frame.get();
    // A mere claim will do for a keyframe, since what comes of it is checked.
    const auto claim = std::ranges::lower_bound(scan_.claimed_keys, packet, {}, &Gop::packet);
    const bool key = claim != scan_.claimed_keys.end() && claim->packet == packet &&
                     pixels != nullptr && pixels->pict_type != AV_PICTURE_TYPE_P &&
                     pixels->pict_type != AV_PICTURE_TYPE_B;
    if (frame == 0) table_.starts_on_key = key;
    if (key) add_gop(gops_, {packet, frame, claim->headers});
    gops_.back().notes = kDecoded;
    table_.digests.resize(frame, kNoDigest);
    table_.digests.push_back(pixels == nullptr               ? kLostDigest
                             : picture.fate == Fate::Damaged ? kDamagedDigest
                                                             : digest_of(*pixels));
    const bool opaque = request_.video.syntax == Syntax::Opaque;
    add_frame(opaque ? times_of(picture, request_.video) : PacketTimes(scan_.packets[packet]),
              pixels == nullptr);
    if (opaque && request_.on_picture) request_.on_picture(picture);
  }

  void finish_times() {
    std::vector<double>& times = table_.times;
    // Only a lost picture's time can be out of turn.
    for (std::size_t frame = times.size() - 1; frame > 0; --frame) {
      times[frame - 1] = std::min(times[frame - 1], times[frame]);
    }
    std::array<std::int64_t, 2> last_durations{};
    for (PacketNumber packet = 0; packet < table_.packet_count(); ++packet) {
      if (table_.packets[packet].frame == kNoFrame) continue;
      last_durations = {last_durations[1], scan_.packets[packet].duration};
    }
    const VideoParameters& video = request_.video;
    const bool lone = last_durations[1] <= 0 && times.size() == 1 && video.fps;
    set_end_time(table_, lone ? 1 / *video.fps : to_seconds(last_durations[1], video.time_base),
                 last_durations[0] == last_durations[1] && scan_.repeated_ticks == 0);
    // With `kDrainRepeats`, the last repeat may have become a frame of its own.
    if (scan_.packets[table_.packet_of.back()].shows_picture) {
      table_.end_time += to_seconds(scan_.repeated_ticks, video.time_base);
    }
    table_.times_repaired = clock_.repaired();
  }

  const ScanRequest& request_;
  Call& call_;
  PacketScan scan_;
  /// Its GOPs are the scan's until the end, since packets are found by them.
  FrameTable& table_;
  std::vector<Gop> gops_{Gop{}};
  bool may_be_cut_short_;
  FrameClock clock_;
  std::size_t sent_ = 0;
  StreamSource source_;
  PacketFeed packets_{source_, table_, av::Probing::Always};
  bool has_picture_ = false;
  std::optional<Size> first_size_;
};

}  // namespace

Scanned table_from_scan(av::Demuxer& demuxer, const ScanRequest& request, Call& call) {
  return FrameCounter(demuxer, request, call).count();
}

}  // namespace surereel::detail
