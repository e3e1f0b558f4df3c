#include "stream/stream_index.h"

#include <algorithm>
#include <stdexcept>

#include "av/decoder_choice.h"
#include "av/mp4_edits.h"
#include "av/mp4_layout.h"
#include "base/limits.h"
#include "stream/old_formats.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

av::Demuxer& rewound(av::Demuxer& demuxer, Call& call) {
  if (demuxer.has_moved() || demuxer.only_glanced()) demuxer.rewind(call);
  return demuxer;
}

std::optional<SavedTable> read_saved(std::string_view bytes, const Call& call) {
  if (bytes.empty()) return std::nullopt;
  if (std::optional<SavedTable> saved = decode_table(bytes)) return saved;
  throw std::invalid_argument(call.source() +
                              ": its saved index is damaged, or comes from a newer surereel");
}

/// A lost picture is never given, so its time may differ.
bool keeps_times(const FrameTable& scanned, const FrameTable& stated) {
  if (scanned.frame_count() != stated.frame_count()) return false;
  for (FrameNumber frame = 0; frame < scanned.frame_count(); ++frame) {
    if (scanned.times[frame] != stated.times[frame] && scanned.digest_of(frame) != kLostDigest) {
      return false;
    }
  }
  return true;
}

}  // namespace

void throw_disordered(const std::string& source) {
  throw FormatError(source,
                    "its pictures come out in another order than its times say, "
                    "so they cannot be numbered; read it with VideoReader");
}

StreamIndex::StreamIndex(const IndexRequest& request, Call& call)
    : source_{request.input, request.choice, request.decoder.pixel_limit},
      decoder_(request.decoder),
      cache_folder_(request.cache_folder) {
  av::Input& input = source_.input;
  if (!input.seekable()) {
    throw UnsupportedError(call.source(),
                           "it cannot seek, so it cannot be indexed; read it from "
                           "start to end with VideoReader");
  }
  std::optional<SavedTable> saved = read_saved(request.saved, call);
  if (saved && saved->provenance.file_size > 0 && saved->provenance.file_size < input.size()) {
    input.bytes = part_of(input.bytes, {0, saved->provenance.file_size});
  }
  if (saved && !is_same_file(saved->provenance, input, call)) throw_changed(call.source());

  const bool glance =
      input.is_slow() && (saved || cache_folder_) && av::is_fragmented(*input.bytes, call);
  std::unique_ptr<av::Demuxer> own;
  av::Demuxer* demuxer = request.opened;
  if (demuxer == nullptr || demuxer->has_moved()) {
    own = open_demuxer(glance ? av::Probing::Glance : av::Probing::IfNeeded, call);
    demuxer = own.get();
  }
  // A playlist's own bytes say nothing of whether its parts have changed.
  if (!demuxer->container().self_contained()) cache_folder_.reset();
  stream_index_ = demuxer->stream().index;
  av::require_decoder(demuxer->stream().codecpar->codec_id, call.source());
  const AVPacket* first = demuxer->peek(call);
  if (first == nullptr) throw_no_pictures(call.source());
  const Size& size = video_.emplace(*demuxer, first, call).first_format.size;
  check_pixel_limit(call.source(), size, source_.pixel_limit);
  source_.framing = framing_of(*demuxer, *first, call);
  has_edit_rate_ = !saved && av::has_edit_rate(*demuxer, call);

  FrameTable table = saved ? restore_table(std::move(*saved), *demuxer, request, call)
                           : find_table(*demuxer, request, call);
  if (size.width <= 0 || size.height <= 0) throw_no_pictures(call.source());
  if (table.needs_demuxer) source_.framing = PacketFraming::Unknown;
  if (request.clock == ClockOrigin::Start) origin_ = table.times.front();
  if (origin_ != 0) {
    file_times_ = table.times;
    file_times_.push_back(table.end_time);
  }
  known_ = std::make_shared<KnownTable>(on_own_clock(std::move(table)));
}

FrameTable StreamIndex::on_own_clock(FrameTable table) const {
  for (double& time : table.times) time -= origin_;
  table.end_time -= origin_;
  return table;
}

std::optional<CacheEntry> StreamIndex::cache_entry(Call& call) const {
  if (!cache_folder_) return std::nullopt;
  return CacheEntry(*cache_folder_, provenance_of(input(), stream_index_, call), input().remote);
}

FrameTable StreamIndex::find_table(av::Demuxer& demuxer, const IndexRequest& request, Call& call) {
  std::optional<FrameTable> sampled = table_from_samples(demuxer, *video_, call);
  // Only one whose order is in doubt can have been replaced.
  if (sampled && (sampled->gops.back().notes & kOrderUnchecked) == 0) return std::move(*sampled);
  const std::optional<CacheEntry> entry = cache_entry(call);
  std::optional<SavedTable> cached = entry ? entry->load() : std::nullopt;
  if (cached && adopt(*cached, demuxer, call)) return std::move(cached->table);
  if (sampled) return std::move(*sampled);
  auto [table, first_size] = scan(demuxer, request.on_picture, call);
  if (first_size) video_->first_format.size = *first_size;
  if (cached) warn_if_renumbered(cached->table, table, call);
  if (entry) entry->store(video_->first_format.size, table, call);
  return std::move(table);
}

Scanned StreamIndex::scan(av::Demuxer& demuxer, const PictureObserver& on_picture,
                          Call& call) const {
  ScanRequest request{*video_, decoder_, on_picture};
  request.skims = source_.framing == PacketFraming::MatroskaBlock;
  Scanned scanned = table_from_scan(rewound(demuxer, call), request, call);
  const bool as_a_reader = demuxer.container().probed() && !request.skims;
  if (!scanned.table.times_repaired || as_a_reader) return scanned;
  // As VideoReader does. Probing changes the times that FFmpeg guesses, and so their repair.
  request.skims = false;
  return table_from_scan(*open_demuxer(av::Probing::Always, call), request, call);
}

bool StreamIndex::adopt(SavedTable& saved, av::Demuxer& demuxer, Call& call) {
  if (saved.format == 1) rewound(demuxer, call);
  if (saved.format < kTableFormat && !bring_up_to_date(saved, demuxer, *video_, call)) return false;
  video_->first_format.size = saved.picture_size;
  return true;
}

FrameTable StreamIndex::restore_table(SavedTable saved, av::Demuxer& demuxer,
                                      const IndexRequest& request, Call& call) {
  Provenance now = provenance_of(input(), stream_index_, call);
  const Provenance& then = saved.provenance;
  if (saved.format == 1) now.options_checksum = 0;
  if (saved.format == 1 && input().remote) now.modified_at = 0;
  if (then == now && adopt(saved, demuxer, call)) return std::move(saved.table);
  FrameTable table = find_table(demuxer, request, call);
  // A copy of the file, or another FFmpeg, will do if it numbers the frames alike.
  const bool comparable =
      then.ffmpeg_version == now.ffmpeg_version && then.stream_index == now.stream_index;
  const bool same_count = saved.table.frame_count() == table.frame_count();
  if (comparable ? !has_same_packets(saved.table, table) : !same_count && saved.format > 1) {
    throw_changed(call.source());
  }
  if (!same_count || (comparable && saved.format == 1))
    warn_if_renumbered(saved.table, table, call);
  return table;
}

GopInspection StreamIndex::gops_for(std::span<const FrameNumber> frames, Call& call) const {
  const GopInspection known = gops();
  const auto is_in_order = [&](FrameNumber frame) {
    return known.is_in_order(known.table().gop_of(frame), call);
  };
  if (std::ranges::all_of(frames, is_in_order)) return known;
  FrameTable better = on_own_clock(scan(*open_demuxer(av::Probing::Always, call), {}, call).table);
  if (!keeps_times(better, known.table())) throw_disordered(call.source());
  better.times = known.table().times;
  better.end_time = known.table().end_time;
  known_->replace_by(std::move(better));
  if (const auto entry = cache_entry(call)) entry->store(video_->first_format.size, stored(), call);
  return gops();
}

FrameTable StreamIndex::stored() const {
  FrameTable table = known_->latest().snapshot(video_->first_headers);
  if (origin_ != 0) {
    table.times.assign(file_times_.begin(), file_times_.end() - 1);
    table.end_time = file_times_.back();
  }
  return table;
}

std::string StreamIndex::save(Call& call) const {
  input().bytes->check_unchanged(call);
  return encode_table(provenance_of(input(), stream_index_, call), video_->first_format.size,
                      stored());
}

}  // namespace surereel::detail
