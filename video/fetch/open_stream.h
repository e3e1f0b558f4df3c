#pragma once

#include <memory>
#include <span>

#include "fetch/cursor.h"
#include "plan/access_pattern.h"

namespace surereel::detail {

/// An indexed stream that is being read, with what its last fetches left for the next. It is
/// thread-safe, and starts afresh after a fork.
class OpenStream {
 public:
  /// Streams may share a shelf of `pictures`; with none it makes its own.
  OpenStream(std::shared_ptr<const StreamIndex> index, const DecoderSettings& settings,
             std::shared_ptr<const DecoderPool> pool, std::int64_t cache_bytes,
             std::shared_ptr<const Shelf<Picture>> pictures = nullptr);
  OpenStream(const OpenStream&) = delete;
  OpenStream& operator=(const OpenStream&) = delete;
  ~OpenStream();

  /// The same stream, pool and shelf, with decoders that export motion vectors.
  [[nodiscard]] OpenStream with_motion() const;

  [[nodiscard]] const std::shared_ptr<const StreamIndex>& index() const { return index_; }
  [[nodiscard]] const std::shared_ptr<const DecoderPool>& pool() const { return pool_; }
  [[nodiscard]] const DecoderSettings& settings() const { return settings_; }

  [[nodiscard]] Forecast observe(std::span<const FrameNumber> frames);

  /// An idle cursor that is near this frame, or a new one.
  [[nodiscard]] std::shared_ptr<Cursor> lease_cursor(FrameNumber frame, const GopInspection& gops);
  void give_back(std::shared_ptr<Cursor> cursor);

  /// The pictures that are kept for going back to.
  [[nodiscard]] std::shared_ptr<const Picture> kept(FrameNumber frame) const;
  void keep(FrameNumber frame, Picture picture);
  /// At least as many as can be kept; the oldest go if they turn out to be larger.
  [[nodiscard]] FrameNumber room_in_frames() const;

 private:
  std::shared_ptr<const StreamIndex> index_;
  DecoderSettings settings_;
  std::shared_ptr<const DecoderPool> pool_;
  std::int64_t cache_bytes_;
  AccessPattern pattern_;
  /// By the next frame that each can give.
  Shelf<Cursor> cursors_;
  std::shared_ptr<const Shelf<Picture>> pictures_;
  /// The key of frame 0 there, which no other stream has.
  std::int64_t first_key_;
};

}  // namespace surereel::detail
