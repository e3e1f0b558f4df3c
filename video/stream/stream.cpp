#include "stream/stream.h"

#include <algorithm>
#include <stdexcept>

#include "base/limits.h"
#include "decode/linear_decode.h"
#include "stream/index_cache.h"
#include "stream/tables.h"
#include "surereel/error.h"

namespace surereel::detail {

StreamIndex::StreamIndex(const IndexRequest& request, Call& call)
    : input_(request.input), choice_(request.choice), pixel_limit_(request.decoder.pixel_limit) {
  if (!input_.seekable()) {
    throw UnsupportedError(call.source(),
                           "it cannot seek, so it cannot be indexed; read it from "
                           "start to end with VideoReader");
  }
  const std::unique_ptr<av::Demuxer> demuxer = open_demuxer(av::Probing::IfNeeded, call);
  stream_index_ = demuxer->stream().index;
  coding_.emplace(demuxer->stream());
  format_ = av::picture_format_of(demuxer->stream());
  av::require_decoder(coding_->parameters->codec_id, call.source());
  const AVPacket* first = demuxer->peek(call);
  if (first == nullptr) throw_no_pictures(call.source());
  read_first_packet(*first);
  check_pixel_limit(call.source(), format_.size, pixel_limit_);

  if (request.saved.empty()) {
    build_table(*demuxer, request, call);
  } else {
    restore_table(*demuxer, request, call);
  }
  if (format_.size.width <= 0 || format_.size.height <= 0) throw_no_pictures(call.source());
  distrusted_ = std::vector<std::atomic<bool>>(table_.keys.size());
}

void StreamIndex::read_first_packet(const AVPacket& packet) {
  PacketInspector inspector = coding_->inspector();
  PacketFacts facts = inspect(inspector, packet);
  HeaderParser parser(*coding_);
  parser.parse(packet);
  format_.size = facts.size.value_or(parser.size().value_or(format_.size));
  facts.headers.insert(facts.headers.end(), facts.signatures.begin(), facts.signatures.end());
  for (const ByteSpan unit : facts.headers) primer_.insert(primer_.end(), unit.begin(), unit.end());
}

void StreamIndex::build_table(av::Demuxer& demuxer, const IndexRequest& request, Call& call) {
  const auto rewound = [&]() -> av::Demuxer& {
    if (demuxer.packets_given() > 0) demuxer.rewind(call);
    return demuxer;
  };
  if (auto sampled = table_from_samples(demuxer, *coding_, call)) {
    table_ = std::move(*sampled);
    return;
  }
  std::optional<CacheEntry> entry;
  // A playlist's own bytes say nothing of whether its parts have changed.
  if (request.cache_folder && demuxer.container().self_contained()) {
    entry.emplace(*request.cache_folder, provenance_of(input_, stream_index_, call));
    if (std::optional<SavedTable> cached = entry->load()) {
      format_.size = cached->picture_size;
      table_ = std::move(cached->table);
      return;
    }
  }
  std::optional<FrameTable> scanned = table_from_scan(rewound(), *coding_, call);
  table_ = scanned ? std::move(*scanned)
                   : table_from_decode(rewound(), request.decoder, format_.size, call);
  if (entry) entry->store(format_.size, table_, call);
}

void StreamIndex::restore_table(av::Demuxer& demuxer, const IndexRequest& request, Call& call) {
  std::optional<SavedTable> saved = decode_table(request.saved);
  if (!saved) {
    throw std::invalid_argument(call.source() +
                                ": its saved index is damaged, or comes from a newer surereel");
  }
  const Provenance now = provenance_of(input_, stream_index_, call);
  if (saved->provenance == now) {
    format_.size = saved->picture_size;
    table_ = std::move(saved->table);
    return;
  }
  if (saved->provenance.file_size != now.file_size ||
      saved->provenance.sample_checksum != now.sample_checksum) {
    throw_changed(call.source());
  }
  // A copy of the file, or another FFmpeg. That will do if it numbers the frames alike.
  build_table(demuxer, request, call);
  const bool alike = saved->provenance.ffmpeg_version == now.ffmpeg_version
                         ? table_.packets == saved->table.packets
                         : table_.frame_count() == saved->table.frame_count();
  if (!alike) throw_changed(call.source());
}

std::string StreamIndex::save(Call& call) const {
  input_.bytes->check_unchanged(call);
  return encode_table(provenance_of(input_, stream_index_, call), format_.size, table_);
}

std::unique_ptr<av::Demuxer> StreamIndex::open_demuxer(av::Probing probing, Call& call) const {
  return std::make_unique<av::Demuxer>(input_, choice_, probing, pixel_limit_, call);
}

void StreamIndex::read_sample(PacketNumber number, std::int64_t needed_until, AVPacket& packet,
                              Call& call) const {
  const PacketEntry& entry = table_.packets[number];
  if (entry.offset + entry.size > input_.size()) throw_changed(call.source());
  av_packet_unref(&packet);
  if (av_new_packet(&packet, entry.size) < 0) throw std::bad_alloc();
  const auto into = std::as_writable_bytes(std::span(packet.data, entry.size));
  if (input_.bytes->read_fully(entry.offset, into, needed_until, call) < into.size()) {
    throw_changed(call.source());
  }
  ++call.counters().packets_read;
  packet.pts = entry.timestamp;
  packet.pos = entry.offset;
  if (std::ranges::binary_search(table_.keys, number, {}, &Key::packet)) {
    packet.flags |= AV_PKT_FLAG_KEY;
  }
}

void StreamIndex::check_all_keys(Call& call) const {
  if (keys_checked_) return;
  PacketInspector inspector = coding_->inspector();
  const av::PacketPtr packet = av::make_packet();
  for (std::size_t key = 1; key < table_.keys.size(); ++key, call.check()) {
    read_sample(table_.keys[key].packet, 0, *packet, call);
    distrusted_[key] = !inspect(inspector, *packet).entry;
  }
  keys_checked_ = true;
}

}  // namespace surereel::detail
