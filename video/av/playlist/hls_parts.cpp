#include "av/playlist/hls_parts.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "av/playlist/segment.h"
#include "base/checksum.h"
#include "io/document.h"
#include "io/text.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

using namespace std::chrono_literals;
using detail::Call;
using detail::StorePtr;
using detail::hls::Key;
using detail::hls::Segment;

constexpr std::string_view kPartsUrl = "http://parts.invalid/";
constexpr std::int64_t kMostSegmentsAhead = 4;

/// One media playlist, as one demuxer reads it.
class HlsTrack {
 public:
  HlsTrack(const Links& links, std::size_t number, MediaPlaylistPtr playlist)
      : links_(links), url_(fmt::format("{}{}/", kPartsUrl, number)), media_(std::move(playlist)) {}

  StorePtr open(std::string_view kind, std::int64_t number, Call& call) {
    const detail::hls::Playlist& list = media_->list;
    if (kind == "segment") return open_next(list.segments.at(number - list.first_sequence), call);
    if (kind == "map") return open_part(list.maps.at(number), nullptr, call);
    if (kind == "key") {
      const Key::Block& key = key_of(list.keys.at(number), call);
      return detail::open_text_store({key.begin(), key.end()});
    }
    const bool reloads = std::exchange(listed_, true);
    if (!list.ended && (reloads || std::chrono::steady_clock::now() - media_->loaded_at > 1s)) {
      media_ = load_media_playlist(links_, media_->address, call);
    }
    return detail::open_text_store(numbered_playlist());
  }

 private:
  [[nodiscard]] std::string numbered_playlist() const {
    const detail::hls::Playlist& list = media_->list;
    std::string text =
        fmt::format("#EXTM3U\n#EXT-X-MEDIA-SEQUENCE:{}\n{}", list.first_sequence, list.timing_tags);
    Segment before;
    for (const Segment& segment : list.segments) {
      if (segment.map != before.map) {
        text += fmt::format("#EXT-X-KEY:METHOD=NONE\n#EXT-X-MAP:URI=\"{}map/{}\"\n", url_,
                            *segment.map);
      }
      if (const Key& key = list.keys[segment.key]; key.method == Key::Method::Samples) {
        // FFmpeg keeps a key for as long as its URL is the same, and a reload renumbers them.
        text += fmt::format("#EXT-X-KEY:METHOD=SAMPLE-AES,URI=\"{}key/{}/{:x}\",IV=0x{:02x}\n",
                            url_, segment.key, detail::checksum_of(key.uri),
                            fmt::join(list.iv_of(segment), ""));
      } else if (segment.key != before.key) {
        text += "#EXT-X-KEY:METHOD=NONE\n";
      }
      text += fmt::format("#EXTINF:{:f},\n{}segment/{}\n", segment.seconds, url_, segment.sequence);
      before = segment;
    }
    return list.ended ? text + "#EXT-X-ENDLIST\n" : text;
  }

  StorePtr open_next(const Segment& segment, Call& call) {
    const detail::hls::Playlist& list = media_->list;
    if (next_ && segment.sequence > *next_ && *next_ < list.first_sequence) {
      throw ReadError(call.source(),
                      "some segments left the live playlist before they were read; read it faster, "
                      "and open it again",
                      ENODATA);
    }
    next_ = segment.sequence + 1;
    StorePtr bytes = open_part(segment, history_, call);
    // A reader that wants only the start pays for little more.
    const std::int64_t reach = std::min(++opened_, kMostSegmentsAhead);
    std::erase_if(ahead_, [&](const auto& entry) { return entry.first < *next_; });
    const std::span later = std::span(list.segments).subspan(*next_ - list.first_sequence);
    for (const Segment& each : later.first(std::min(reach, std::ssize(later)))) {
      if (ahead_.contains(each.sequence)) continue;
      try {
        Links::Part part = part_for(each, call);
        links_.fetch_ahead(part, call);
        ahead_.emplace(each.sequence, std::move(part));
      } catch (const UnsupportedError&) {  // NOLINT(bugprone-empty-catch): its own turn will tell
      }
    }
    return bytes;
  }

  [[nodiscard]] Links::Part part_for(const Segment& segment, const Call& call) const {
    return {Links::resolve(media_->address, segment.uri, call), segment.range};
  }

  /// An initialisation section has no history.
  StorePtr open_part(const Segment& segment, const std::shared_ptr<detail::SegmentHistory>& history,
                     Call& call) {
    const Key& key = media_->list.keys[segment.key];
    if (key.method == Key::Method::Unsupported) {
      throw UnsupportedError(call.source(), "it is under digital rights management");
    }
    std::optional<Cipher> cipher;
    if (key.method == Key::Method::WholeSegment) {
      cipher = {key_of(key, call), media_->list.iv_of(segment)};
    }
    const auto begun = history ? ahead_.find(segment.sequence) : ahead_.end();
    Links::Part part = begun != ahead_.end() ? std::move(begun->second) : part_for(segment, call);
    StorePtr bytes;
    on_part(part.address, call, [&](Call& own) {
      const OpenSegment opened = open_segment(links_, part, cipher, !media_->list.ended, own);
      if (history_->format.empty()) history_->format = opened.format;
      if (opened.format != history_->format) {
        detail::throw_bad_segment(own, fmt::format("it is {}, where the segments before it are {}",
                                                   opened.format, history_->format));
      }
      bytes = history ? detail::checked_segment(opened.bytes, history) : opened.bytes;
    });
    return named_part(std::move(bytes), part.address);
  }

  const Key::Block& key_of(const Key& key, Call& call) {
    const std::string address = Links::resolve(media_->address, key.uri, call);
    if (address == key_address_) return key_;
    const std::string bytes = links_.read(address, call).text;
    if (bytes.size() < key_.size()) {
      on_part(address, call,
              [](Call& own) { detail::throw_bad_segment(own, "it is no key of 16 bytes"); });
    }
    std::copy_n(bytes.begin(), key_.size(), key_.begin());
    key_address_ = address;
    return key_;
  }

  const Links& links_;
  std::string url_;
  MediaPlaylistPtr media_;
  bool listed_ = false;
  std::shared_ptr<detail::SegmentHistory> history_ = std::make_shared<detail::SegmentHistory>();
  /// The sequence number after the last that was opened.
  std::optional<std::int64_t> next_;
  std::int64_t opened_ = 0;
  std::map<std::int64_t, Links::Part> ahead_;
  std::string key_address_;
  Key::Block key_{};
};

class HlsParts final : public Parts {
 public:
  HlsParts(std::shared_ptr<const Links> links, const std::vector<MediaPlaylistPtr>& playlists)
      : links_(std::move(links)) {
    for (const MediaPlaylistPtr& playlist : playlists) {
      tracks_.push_back(std::make_unique<HlsTrack>(*links_, tracks_.size(), playlist));
    }
  }

  StorePtr open(std::string_view url, std::optional<detail::ByteExtent> /*range*/,
                Call& call) override {
    if (!url.starts_with(kPartsUrl)) throw FormatError(call.source(), "its playlist is malformed");
    url.remove_prefix(kPartsUrl.size());
    const auto number = [&] {
      return detail::leading_number<std::int64_t>(detail::take_until(url, "/")).value_or(0);
    };
    HlsTrack& track = *tracks_.at(number());
    const std::string_view kind = detail::take_until(url, "/");
    return track.open(kind, number(), call);
  }

 private:
  std::shared_ptr<const Links> links_;
  std::vector<std::unique_ptr<HlsTrack>> tracks_;
};

}  // namespace

MediaPlaylist::MediaPlaylist(detail::hls::Playlist parsed, std::string own_address,
                             const Call& call)
    : list(std::move(parsed)), address(std::move(own_address)) {
  if (list.segments.empty()) throw FormatError(call.source(), "its playlist names no segments");
}

MediaPlaylistPtr load_media_playlist(const Links& links, const std::string& address, Call& call) {
  const Links::Document document = links.read(address, call);
  return std::make_shared<MediaPlaylist>(detail::hls::parse(document.text, call.source()),
                                         document.address, call);
}

std::string url_of_media_playlist(std::size_t number) {
  return fmt::format("{}{}/playlist", kPartsUrl, number);
}

std::unique_ptr<Parts> hls_parts(std::shared_ptr<const Links> links,
                                 const std::vector<MediaPlaylistPtr>& playlists) {
  return std::make_unique<HlsParts>(std::move(links), playlists);
}

}  // namespace surereel::av
