#include "stream/packet_scan.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "av/compat.h"
#include "base/limits.h"
#include "decode/decode_run.h"
#include "index/table_builder.h"
#include "stream/block_scan.h"

namespace surereel::detail {
namespace {

/// Whether a packet changes its decoder for good, so that later ones depend on it.
bool carries_state(const AVPacket& packet) {
  return av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr ||
         av_packet_get_side_data(&packet, AV_PKT_DATA_PALETTE, nullptr) != nullptr ||
         av_packet_get_side_data(&packet, AV_PKT_DATA_PARAM_CHANGE, nullptr) != nullptr;
}

class Scanner {
 public:
  explicit Scanner(const VideoParameters& video)
      : video_(video), inspector_(video.syntax, video.initial_headers, video.first_format.size) {
    scan_.table.needs_demuxer = video.syntax == Syntax::Opaque;
  }

  void add(const AVPacket& packet, const Call& call) {
    const PacketFacts facts = inspect(inspector_, packet, video_);
    const PacketNumber number = scan_.table.packet_count();
    check_index_limit(call.source(), number + 1);
    scan_.table.packets.push_back(entry_of(packet));
    scan_.table.needs_demuxer = scan_.table.needs_demuxer || carries_state(packet);
    const Ticket ticket = ticket_for(number, packet, facts);
    scan_.packets.push_back({ticket, ticket.hidden, ticket.shows_picture()});
    const bool flagged = has_flag(packet, AV_PKT_FLAG_KEY);
    if (number == 0 || facts.entry || (flagged && !inspector_.state().grain)) {
      const Gop key{number, 0, headers_.number_of(inspector_.headers())};
      if (number > 0 || facts.entry || flagged) scan_.claimed_keys.push_back(key);
      if (number == 0 || (facts.entry && flagged)) start_run(key, facts);
    }
    if (!is_plain(facts, ticket)) scan_.runs.back().doubtful = true;
    if (facts.second_field && last_.first_field)
      scan_.packets[number - 1].duration += ticket.duration;
    if (ticket.shows_picture()) put_in_order(number);
    if (facts.pictures > 0) last_picture_ = number;
    last_ = facts;
  }

  [[nodiscard]] PacketScan finish(std::optional<std::int64_t> end_of_repeats) {
    if (scan_.runs.empty()) return {};
    end_run(scan_.table.packet_count(), true);
    scan_.table.headers = headers_.later_ones();
    for (std::size_t place = 0; place < scan_.runs.size(); ++place) {
      bool& doubtful = scan_.runs[place].doubtful;
      doubtful = doubtful || scan_.table.needs_demuxer;
      if (doubtful) scan_.table.gops[place].notes = kDecoded;
    }
    if (!end_of_repeats && last_.repeats) end_of_repeats = end_of(scan_.table.packet_count() - 1);
    if (const auto end = end_of(last_picture_); end && end_of_repeats > end) {
      scan_.repeated_ticks = av_sat_sub64(*end_of_repeats, *end);
    }
    return std::move(scan_);
  }

 private:
  /// Whether it is one whole picture or none, or one field of a pair, with nothing amiss.
  [[nodiscard]] bool is_plain(const PacketFacts& facts, const Ticket& ticket) const {
    if (ticket.flawed || facts.mangled || facts.late || facts.needs_past ||
        facts.second_field != last_.first_field) {
      return false;
    }
    if (facts.second_field) return true;
    const bool lone_field = facts.first_field && facts.pictures == 1;
    return (!facts.irregular || lone_field) && (facts.rank || facts.repeats) &&
           (!facts.restarts || ticket.number == scan_.runs.back().first);
  }

  [[nodiscard]] std::optional<std::int64_t> end_of(PacketNumber packet) const {
    const PacketTimes& ticket = scan_.packets[packet];
    const std::int64_t time = ticket.dts != kNoTime ? ticket.dts : ticket.pts;
    return time == kNoTime ? std::nullopt : std::optional(av_sat_add64(time, ticket.duration));
  }

  void start_run(const Gop& key, const PacketFacts& facts) {
    if (key.packet > 0) end_run(key.packet, facts.restarts);
    const auto shown = static_cast<std::int32_t>(scan_.order.size());
    scan_.runs.push_back({key.packet, 0, shown, shown, shown, facts.closed, !facts.entry});
    scan_.table.gops.push_back(key);
    has_no_past_ = key.packet == 0 || facts.restarts;
  }

  /// An insertion sort, which is linear here because no picture moves far.
  void put_in_order(PacketNumber number) {
    PacketScan::Run& run = scan_.runs.back();
    const std::optional<std::int64_t> rank = scan_.packets[number].rank;
    std::vector<PacketNumber>& order = scan_.order;
    std::ptrdiff_t place = std::ssize(order);
    const std::ptrdiff_t limit = std::max<std::ptrdiff_t>(place - kFurthestReordering, 0);
    while (place > limit && scan_.packets[order[place - 1]].rank > rank) --place;
    if (place < run.first_shown || (place == limit && limit > 0)) run.doubtful = true;
    order.insert(order.begin() + std::max<std::ptrdiff_t>(place, run.first_shown), number);
    if (rank >= scan_.packets[run.first].rank) return;
    ++run.key_shown;
    // Some decoders give a leading picture whose references they never had, and some do not.
    run.doubtful = run.doubtful || has_no_past_;
  }

  /// `drains` says that the decoder is emptied after it.
  void end_run(PacketNumber end, bool drains) {
    PacketScan::Run& run = scan_.runs.back();
    run.end = end;
    run.end_shown = static_cast<std::int32_t>(scan_.order.size());
    const bool shows_again = drains && last_.repeats && video_.traits->has(av::kDrainRepeats);
    run.doubtful = run.doubtful || last_.first_field || shows_again || !times_fit(run);
  }

  /// Times that rise in neither order say that something is amiss which the headers do not show.
  [[nodiscard]] bool times_fit(const PacketScan::Run& run) const {
    const auto rise = [&](auto packets) {
      std::int64_t last = kNoTime;
      return std::ranges::all_of(packets, [&](PacketNumber packet) {
        const std::int64_t pts = scan_.packets[packet].pts;
        return pts == kNoTime || pts >= std::exchange(last, pts);
      });
    };
    return rise(std::span(scan_.order).subspan(run.first_shown)) ||
           rise(std::views::iota(run.first, run.end));
  }

  const VideoParameters& video_;
  PacketScan scan_;
  PacketInspector inspector_;
  HeaderList headers_;
  PacketFacts last_;
  PacketNumber last_picture_ = 0;
  /// The present run's decoder has had no earlier one.
  bool has_no_past_ = true;
};

}  // namespace

PacketScan scan_packets(av::Demuxer& demuxer, const ScanRequest& request, Call& call) {
  if (request.skims) {
    Scanner scanner(request.video);
    const auto add = [&](const AVPacket& packet) { scanner.add(packet, call); };
    if (skim_blocks(demuxer, request.video, add, call)) return scanner.finish(std::nullopt);
  }
  Scanner scanner(request.video);
  for (const av::PacketPtr packet = av::make_packet(); demuxer.read(*packet, call); call.check()) {
    scanner.add(*packet, call);
  }
  PacketScan scan = scanner.finish(demuxer.end_of_repeats());
  scan.table.truncated = demuxer.truncated();
  return scan;
}

}  // namespace surereel::detail
