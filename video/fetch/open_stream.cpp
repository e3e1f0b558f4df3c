#include "fetch/open_stream.h"

#include <algorithm>
#include <atomic>

namespace surereel::detail {
namespace {

std::int64_t unused_keys() {
  static constinit std::atomic<std::uint32_t> streams = 0;
  return std::int64_t{streams++} << 31;
}

}  // namespace

OpenStream::OpenStream(std::shared_ptr<const StreamIndex> index, const DecoderSettings& settings,
                       std::shared_ptr<const DecoderPool> pool, std::int64_t cache_bytes,
                       std::shared_ptr<const Shelf<Picture>> pictures)
    : index_(std::move(index)),
      settings_(settings),
      pool_(std::move(pool)),
      cache_bytes_(cache_bytes),
      pictures_(pictures ? std::move(pictures) : std::make_shared<Shelf<Picture>>(cache_bytes)),
      first_key_(unused_keys()) {}

OpenStream::~OpenStream() {
  if (pool_.use_count() == 1) return;
  try {
    while (const std::shared_ptr<Cursor> cursor = cursors_.take_nearest(0)) cursor->retire();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the decoders are freed instead
  }
}

OpenStream OpenStream::with_motion() const {
  DecoderSettings settings = settings_;
  settings.motion = true;
  return {index_, settings, pool_, cache_bytes_, pictures_};
}

Forecast OpenStream::observe(std::span<const FrameNumber> frames) {
  return pattern_.observe(frames, index_->table().frame_count());
}

std::shared_ptr<Cursor> OpenStream::lease_cursor(FrameNumber frame, const GopInspection& gops) {
  std::shared_ptr<Cursor> cursor = cursors_.take_nearest(frame);
  if (cursor && &cursor->table() == &gops.table()) return cursor;
  return std::make_shared<Cursor>(index_, gops, settings_, pool_);
}

void OpenStream::give_back(std::shared_ptr<Cursor> cursor) {
  const FrameNumber next = cursor->position().value_or(Position{}).next_frame;
  const std::size_t bytes = cursor->memory_bytes();
  cursors_.put(next, std::move(cursor), bytes);
}

std::shared_ptr<const Picture> OpenStream::kept(FrameNumber frame) const {
  return cache_bytes_ > 0 ? pictures_->find(first_key_ + frame) : nullptr;
}

void OpenStream::keep(FrameNumber frame, Picture picture) {
  if (cache_bytes_ == 0 || kept(frame)) return;
  std::size_t bytes = sizeof(AVFrame);
  for (const AVBufferRef* buffer : picture.frame->buf)
    bytes += buffer != nullptr ? buffer->size : 0;
  for (const auto* side : std::span(picture.frame->side_data, picture.frame->nb_side_data))
    bytes += side->size;
  pictures_->put(first_key_ + frame, std::make_shared<Picture>(std::move(picture)), bytes);
}

FrameNumber OpenStream::room_in_frames() const {
  const Size size = index_->video().first_format.size;
  return static_cast<FrameNumber>(std::min<std::int64_t>(
      cache_bytes_ / std::max<std::int64_t>(std::int64_t{3} * size.width * size.height / 2, 1),
      INT32_MAX / 2));
}

}  // namespace surereel::detail
