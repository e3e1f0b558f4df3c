#include "io/playlist/m3u8.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "io/text.h"
#include "io/url.h"
#include "surereel/error.h"

namespace surereel::detail::hls {
namespace {

/// As in `A=1,B="x,y"`.
class Attributes {
 public:
  explicit Attributes(std::string_view text) {
    while (!text.empty()) {
      const std::string_view name = trimmed(take_until(text, "="));
      text = trimmed(text);
      const std::size_t quoted = text.starts_with('"') ? text.find('"', 1) : 0;
      const std::size_t end = std::min(text.find(',', quoted), text.size());
      values_[name] = trimmed(text.substr(0, end));
      text.remove_prefix(std::min(end + 1, text.size()));
    }
  }

  /// Empty if there is none.
  std::string operator[](std::string_view name) const {
    const auto found = values_.find(name);
    std::string_view value = found == values_.end() ? "" : found->second;
    if (value.starts_with('"')) value = value.substr(1, value.find('"', 1) - 1);
    return std::string(value);
  }
  [[nodiscard]] std::string all_but(std::string_view unwanted) const {
    std::string text;
    for (const auto& [name, value] : values_) {
      if (name != unwanted) text += fmt::format("{}{}={}", text.empty() ? "" : ",", name, value);
    }
    return text;
  }

 private:
  std::map<std::string_view, std::string_view> values_;
};

bool is_one_of(std::string_view codec, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](auto name) { return codec.starts_with(name); });
}

Variant variant_from(const Attributes& attributes, bool others_give_sizes) {
  const std::string codecs = lower_case(attributes["CODECS"]);
  Variant variant{.bandwidth = leading_number<std::int64_t>(attributes["BANDWIDTH"]).value_or(0),
                  .has_video = !attributes["RESOLUTION"].empty(),
                  .audio_group = attributes["AUDIO"]};
  if (!codecs.empty()) variant.has_audio = false;
  if (codecs.empty() && !others_give_sizes) variant.has_video = true;
  for (std::string_view rest = codecs; !rest.empty();) {
    const std::string_view codec = trimmed(take_until(rest, ","));
    if (is_one_of(codec, {"mp4a", "ac-", "ec-3", "opus", "flac", "alac", "dts", "mha", "mhm"})) {
      variant.has_audio = true;
    } else if (!is_one_of(codec, {"wvtt", "stpp"})) {
      variant.has_video = true;
    }
  }
  return variant;
}

class Parser {
 public:
  Parser(std::string_view text, const std::string& source)
      : source_(source), gives_sizes_(text.find("RESOLUTION=") != std::string_view::npos) {
    if (!starts_as_playlist(text)) fail("it does not start with #EXTM3U");
    for (text = without_byte_order_mark(text); !text.empty();) {
      std::string_view line = trimmed(take_until(text, {"\r\n\0", 3}));
      if (line.starts_with('#')) {
        const std::string_view whole = line;
        const std::string_view tag = take_until(line, ":");
        read_tag(tag, line, whole);
      } else if (!line.empty()) {
        read_uri(line);
      }
    }
    // FFmpeg would take it to be live, and start near its end.
    if (on_demand_ && !playlist.ended) fail("it has no #EXT-X-ENDLIST, so it may be cut short");
    if (seconds_) fail("its last segment has no address");
  }

  Playlist playlist;

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw FormatError(source_, "a playlist cannot be read: " + cause);
  }

  void read_tag(std::string_view tag, std::string_view value, std::string_view line) {
    if (tag == "#EXTINF") {
      seconds_ = leading_number<double>(value).value_or(0);
    } else if (tag == "#EXT-X-BYTERANGE") {
      range_ = range_from(value, next_offset_);
    } else if (tag == "#EXT-X-KEY") {
      read_key(Attributes(value));
    } else if (tag == "#EXT-X-MAP") {
      const Attributes attributes(value);
      Segment& map = playlist.maps.emplace_back(next_segment(attributes["URI"]));
      if (const std::string range = attributes["BYTERANGE"]; !range.empty()) {
        map.range = range_from(range, 0);
      }
    } else if (tag == "#EXT-X-MEDIA-SEQUENCE" && playlist.segments.empty()) {
      playlist.first_sequence = leading_number<std::uint64_t>(value).value_or(0) & (INT64_MAX / 2);
    } else if (tag == "#EXT-X-ENDLIST") {
      playlist.ended = true;
    } else if (tag == "#EXT-X-TARGETDURATION" || tag == "#EXT-X-PLAYLIST-TYPE" ||
               tag == "#EXT-X-START") {
      on_demand_ = on_demand_ || value == "VOD";
      playlist.timing_tags += fmt::format("{}\n", line);
    } else if (tag == "#EXT-X-STREAM-INF") {
      variant_ = variant_from(Attributes(value), gives_sizes_);
    } else if (tag == "#EXT-X-MEDIA") {
      const Attributes attributes(value);
      playlist.renditions.push_back({attributes["URI"], attributes["TYPE"] == "AUDIO",
                                     attributes["GROUP-ID"], attributes.all_but("URI")});
    }
  }

  void read_uri(std::string_view uri) {
    if (variant_) {
      variant_->uri = uri;
      playlist.variants.push_back(*std::exchange(variant_, std::nullopt));
      return;
    }
    Segment segment = next_segment(std::string(uri));
    segment.range = std::exchange(range_, std::nullopt);
    segment.seconds = std::exchange(seconds_, std::nullopt).value_or(0);
    if (!playlist.maps.empty()) segment.map = playlist.maps.size() - 1;
    next_offset_ = segment.range ? segment.range->end : 0;
    playlist.segments.push_back(std::move(segment));
    has_plain_key_ = false;
  }

  [[nodiscard]] Segment next_segment(std::string uri) const {
    return {.uri = std::move(uri),
            .key = playlist.keys.size() - 1,
            .sequence = playlist.first_sequence + std::ssize(playlist.segments)};
  }

  /// "length@offset", or only the length.
  [[nodiscard]] ByteExtent range_from(std::string_view text, std::int64_t offset) const {
    const std::int64_t size = leading_number<std::int64_t>(take_until(text, "@")).value_or(0);
    if (!text.empty()) offset = leading_number<std::int64_t>(text).value_or(-1);
    if (size <= 0 || offset < 0 || size >= INT64_MAX - offset) fail("a byte range is not valid");
    return {offset, offset + size};
  }

  void read_key(const Attributes& attributes) {
    const std::string method = attributes["METHOD"];
    const std::string format = attributes["KEYFORMAT"];
    // The same segments may have a key for each system of rights management, and a plain one.
    const bool plain = format.empty() || format == "identity";
    if (!plain && has_plain_key_) return;
    has_plain_key_ = plain;
    Key& key = playlist.keys.emplace_back(Key{Key::Method::Unsupported, attributes["URI"]});
    if (method == "NONE") key.method = Key::Method::None;
    if (plain && method == "AES-128") key.method = Key::Method::WholeSegment;
    if (plain && method == "SAMPLE-AES") key.method = Key::Method::Samples;

    std::string digits = lower_case(attributes["IV"]);
    if (digits.empty()) return;
    digits.erase(0, digits.starts_with("0x") ? 2 : 0);
    if (digits.size() > 32 || digits.find_first_not_of("0123456789abcdef") != std::string::npos) {
      fail("a key's IV is not a number of 128 bits");
    }
    digits.insert(0, 32 - digits.size(), '0');
    for (const char* pair = digits.data(); std::uint8_t & byte : key.iv.emplace()) {
      pair = std::from_chars(pair, pair + 2, byte, 16).ptr;
    }
  }

  const std::string& source_;
  bool gives_sizes_;
  bool on_demand_ = false;
  std::int64_t next_offset_ = 0;
  // These describe the next URI.
  std::optional<Variant> variant_;
  std::optional<ByteExtent> range_;
  std::optional<double> seconds_;
  bool has_plain_key_ = false;
};

}  // namespace

Key::Block Playlist::iv_of(const Segment& segment) const {
  Key::Block number{};
  for (std::size_t byte = 0; byte < 8; ++byte) {
    number.at(15 - byte) = static_cast<std::uint8_t>(segment.sequence >> (8 * byte));
  }
  return keys[segment.key].iv.value_or(number);
}

bool starts_as_playlist(std::string_view head) {
  return trimmed(without_byte_order_mark(head)).starts_with("#EXTM3U");
}

Playlist parse(std::string_view text, const std::string& source) {
  return Parser(text, source).playlist;
}

}  // namespace surereel::detail::hls
