#include "stream/stream_index.h"

#include <stdexcept>

#include "av/decoder_choice.h"
#include "av/mp4_edits.h"
#include "av/mp4_layout.h"
#include "base/limits.h"
#include "decode/linear_decode.h"
#include "index/table_builder.h"
#include "stream/format_1.h"
#include "stream/index_cache.h"
#include "stream/tables.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

av::Demuxer& rewound(av::Demuxer& demuxer, Call& call) {
  if (demuxer.packets_given() > 0 || demuxer.only_glanced()) demuxer.rewind(call);
  return demuxer;
}

std::optional<SavedTable> read_saved(std::string_view bytes, const Call& call) {
  if (bytes.empty()) return std::nullopt;
  if (std::optional<SavedTable> saved = decode_table(bytes)) return saved;
  throw std::invalid_argument(call.source() +
                              ": its saved index is damaged, or comes from a newer surereel");
}

}  // namespace

StreamIndex::StreamIndex(const IndexRequest& request, Call& call)
    : input_(request.input), choice_(request.choice), pixel_limit_(request.decoder.pixel_limit) {
  if (!input_.seekable()) {
    throw UnsupportedError(call.source(),
                           "it cannot seek, so it cannot be indexed; read it from "
                           "start to end with VideoReader");
  }
  std::optional<SavedTable> saved = read_saved(request.saved, call);
  if (saved && saved->provenance.file_size > 0 && saved->provenance.file_size < input_.size()) {
    input_.bytes = part_of(input_.bytes, {0, saved->provenance.file_size});
  }
  if (saved && !is_same_file(saved->provenance, input_, call)) throw_changed(call.source());

  const bool glance =
      input_.is_slow() && (saved || request.cache_folder) && av::is_fragmented(*input_.bytes, call);
  const auto demuxer = open_demuxer(glance ? av::Probing::Glance : av::Probing::IfNeeded, call);
  stream_index_ = demuxer->stream().index;
  av::require_decoder(demuxer->stream().codecpar->codec_id, call.source());
  const AVPacket* first = demuxer->peek(call);
  if (first == nullptr) throw_no_pictures(call.source());
  const Size& size = video_.emplace(*demuxer, first, call).first_format.size;
  check_pixel_limit(call.source(), size, pixel_limit_);
  framing_ = framing_of(*demuxer, *first, call);

  if (saved) {
    restore_table(std::move(*saved), *demuxer, request, call);
  } else {
    has_edit_rate_ = av::has_edit_rate(*demuxer, call);
    find_table(*demuxer, request, call);
  }
  if (size.width <= 0 || size.height <= 0) throw_no_pictures(call.source());
  if (table_->kind == TableKind::SampleTable) framing_ = Framing::None;
  if (table_->kind == TableKind::Decoded) framing_ = Framing::Unknown;
  if (request.clock == ClockOrigin::Start) origin_ = table_->times.front();
  if (origin_ != 0) {
    clocked_ = std::make_shared<FrameTable>(*table_);
    for (double& time : clocked_->times) time -= origin_;
    clocked_->end_time -= origin_;
  }
  gops_.emplace(*table_, *video_, *input_.bytes);
}

void StreamIndex::find_table(av::Demuxer& demuxer, const IndexRequest& request, Call& call) {
  if (request.distrust) return make_table(demuxer, request, call);
  if (auto sampled = table_from_samples(demuxer, *video_, call)) {
    *table_ = std::move(*sampled);
    return;
  }
  // A playlist's own bytes say nothing of whether its parts have changed.
  if (!request.cache_folder || !demuxer.container().self_contained()) {
    return make_table(demuxer, request, call);
  }
  const CacheEntry entry(*request.cache_folder, provenance_of(input_, stream_index_, call),
                         input_.remote);
  std::optional<SavedTable> cached = entry.load();
  if (cached && adopt(*cached, demuxer, call)) return;
  make_table(demuxer, request, call);
  if (cached) warn_if_renumbered(cached->table, *table_, call);
  entry.store(video_->first_format.size, *table_, call);
}

void StreamIndex::make_table(av::Demuxer& demuxer, const IndexRequest& request, Call& call) {
  std::optional<FrameTable> table;
  if (!request.distrust) table = table_from_scan(rewound(demuxer, call), *video_, call);
  if (!table) {
    // As VideoReader does. Probing changes the times that FFmpeg guesses, and so their repair.
    const auto probed =
        demuxer.container().probed() ? nullptr : open_demuxer(av::Probing::Always, call);
    table = table_from_decode(probed ? *probed : rewound(demuxer, call), request.decoder,
                              video_->first_format.size, call, request.on_picture);
  }
  *table_ = std::move(*table);
}

bool StreamIndex::adopt(SavedTable& saved, av::Demuxer& demuxer, Call& call) {
  if (saved.format == 1) {
    if (!format_1_holds(saved.table, rewound(demuxer, call), *video_, call)) return false;
    set_end_time(saved.table, saved.table.end_time - saved.table.times.back(), false);
  }
  video_->first_format.size = saved.picture_size;
  *table_ = std::move(saved.table);
  return true;
}

void StreamIndex::restore_table(SavedTable saved, av::Demuxer& demuxer, const IndexRequest& request,
                                Call& call) {
  Provenance now = provenance_of(input_, stream_index_, call);
  const Provenance& then = saved.provenance;
  if (saved.format == 1) now.options_checksum = 0;
  if (saved.format == 1 && input_.remote) now.modified_at = 0;
  if (then == now && adopt(saved, demuxer, call)) return;
  find_table(demuxer, request, call);
  // A copy of the file, or another FFmpeg, will do if it numbers the frames alike.
  const bool same_packets = then.ffmpeg_version == now.ffmpeg_version;
  if (saved.format == 1) {
    const bool comparable = same_packets && then.stream_index == now.stream_index;
    if (comparable && !has_same_packets(saved.table, *table_)) throw_changed(call.source());
    if (saved.table.frame_count() != table_->frame_count() || comparable) {
      warn_if_renumbered(saved.table, *table_, call);
    }
  } else if (same_packets ? table_->packets != saved.table.packets
                          : table_->frame_count() != saved.table.frame_count()) {
    throw_changed(call.source());
  }
}

std::string StreamIndex::save(Call& call) const {
  input_.bytes->check_unchanged(call);
  return encode_table(provenance_of(input_, stream_index_, call), video_->first_format.size,
                      *table_);
}

std::unique_ptr<av::Demuxer> StreamIndex::open_demuxer(av::Probing probing, Call& call) const {
  return std::make_unique<av::Demuxer>(input_, choice_, probing, pixel_limit_, call);
}

}  // namespace surereel::detail
