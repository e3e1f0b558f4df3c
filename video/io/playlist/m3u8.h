#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_extent.h"

// The text of HLS playlists (RFC 8216).
namespace surereel::detail::hls {

/// An EXT-X-STREAM-INF.
struct Variant {
  std::string uri;
  std::int64_t bandwidth = 0;
  bool has_video = true;
  /// Empty if it names no codecs.
  std::optional<bool> has_audio;
  std::string audio_group;
};

/// An EXT-X-MEDIA.
struct Rendition {
  /// Empty if it is within the variant's own segments.
  std::string uri;
  bool is_audio = false;
  std::string group;
  /// All but the URI, as they were written.
  std::string attributes;
};

struct Key {
  enum class Method : std::uint8_t { None, WholeSegment, Samples, Unsupported };
  using Block = std::array<std::uint8_t, 16>;

  Method method = Method::None;
  std::string uri;
  std::optional<Block> iv;
};

/// A media segment, or an EXT-X-MAP.
struct Segment {
  std::string uri;
  std::optional<ByteExtent> range;
  /// An index into `keys`.
  std::size_t key = 0;
  std::int64_t sequence = 0;
  double seconds = 0;
  /// An index into `maps`.
  std::optional<std::size_t> map;
};

/// A master playlist has only variants and renditions, and a media playlist only the rest.
struct Playlist {
  std::vector<Variant> variants;
  std::vector<Rendition> renditions;

  std::vector<Segment> segments;
  std::vector<Segment> maps;
  std::vector<Key> keys{Key{}};
  std::int64_t first_sequence = 0;
  /// Whether no segment will be added.
  bool ended = false;
  /// The lines that say when to load it again and where to start, as they were written.
  std::string timing_tags;

  [[nodiscard]] Key::Block iv_of(const Segment& segment) const;
};

[[nodiscard]] bool starts_as_playlist(std::string_view head);
/// Throws FormatError about `source`.
[[nodiscard]] Playlist parse(std::string_view text, const std::string& source);

}  // namespace surereel::detail::hls
