// FFmpeg opens every variant of a master playlist, and fails if the segments of any do. So it is
// shown only the one that is to be read, with its sound.

#include <fmt/core.h>

#include <algorithm>

#include "av/playlist/hls_parts.h"
#include "av/stream_choice.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

using detail::Call;
using detail::hls::Variant;

/// The master playlist that FFmpeg is shown, and the media playlists that it names.
class ShownMaster {
 public:
  ShownMaster(const Links& links, const detail::hls::Playlist& master, const std::string& address,
              bool needs_all_sound)
      : links_(links), master_(master), address_(address), needs_all_sound_(needs_all_sound) {}

  /// Adds the first of these that exists, as a player would, and returns it.
  const Variant& add_first_of(const std::vector<const Variant*>& variants, Call& call) {
    for (std::size_t index = 0;; ++index) {
      MediaPlaylistPtr media;
      try {
        media = load(variants[index]->uri, call);
      } catch (const ReadError& error) {
        if (error.code() != ErrorCode::NotFound || index + 1 == variants.size()) throw;
        continue;
      }
      add_sound_of(*variants[index], call);
      add(*variants[index], std::move(media));
      return *variants[index];
    }
  }

  void add(const Variant& variant, MediaPlaylistPtr media) {
    text += fmt::format("#EXT-X-STREAM-INF:BANDWIDTH={},AUDIO=\"{}\"\n{}\n", variant.bandwidth,
                        variant.audio_group, url_for(std::move(media)));
  }

  std::string text = "#EXTM3U\n";
  std::vector<MediaPlaylistPtr> playlists;

 private:
  void add_sound_of(const Variant& variant, Call& call) {
    for (const detail::hls::Rendition& each : master_.renditions) {
      if (!each.is_audio || each.group != variant.audio_group) continue;
      try {
        const std::string uri =
            each.uri.empty() ? "" : fmt::format("URI=\"{}\",", url_for(load(each.uri, call)));
        text += fmt::format("#EXT-X-MEDIA:{}{}\n", uri, each.attributes);
      } catch (const ReadError&) {
        if (needs_all_sound_ || playlists.empty()) throw;
        return;  // nobody reads it, and those after it would get other numbers
      }
    }
  }

  [[nodiscard]] MediaPlaylistPtr load(const std::string& uri, Call& call) const {
    return load_media_playlist(links_, Links::resolve(address_, uri, call), call);
  }
  std::string url_for(MediaPlaylistPtr media) {
    playlists.push_back(std::move(media));
    return url_of_media_playlist(playlists.size() - 1);
  }

  const Links& links_;
  const detail::hls::Playlist& master_;
  const std::string& address_;
  bool needs_all_sound_;
};

bool may_have_sound(const Variant& variant) {
  return variant.has_audio.value_or(true) || !variant.audio_group.empty();
}

std::vector<const Variant*> variants_that(const detail::hls::Playlist& master, auto wanted) {
  std::vector<const Variant*> found;
  for (const Variant& variant : master.variants) {
    if (std::invoke(wanted, variant)) found.push_back(&variant);
  }
  return found;
}

/// Returns how many variants with video come before the chosen one, if it was chosen by number.
int choose_variant(const detail::hls::Playlist& master, const StreamChoice& choice,
                   ShownMaster& shown, Call& call) {
  const std::vector<const Variant*> with_sound = variants_that(master, may_have_sound);
  std::vector<const Variant*> wanted =
      choice.type == "video" ? variants_that(master, &Variant::has_video) : with_sound;
  const std::optional<int> number = variant_number(choice, wanted.size(), call);
  if (number) wanted = {wanted[*number]};
  if (wanted.empty()) wanted = {&master.variants.front()};
  if (choice.rule == StreamChoice::Rule::Best) {
    std::ranges::stable_sort(wanted, std::greater(), &Variant::bandwidth);
  }
  const Variant& chosen = shown.add_first_of(wanted, call);
  // FFmpeg's own muxer may write the sound as a variant of its own.
  const auto sound = std::ranges::find(with_sound, false, &Variant::has_video);
  if (chosen.has_video && chosen.has_audio != true && chosen.audio_group.empty() &&
      sound != with_sound.end()) {
    shown.add_first_of({*sound}, call);
  }
  return number.value_or(0);
}

}  // namespace

Playlist open_hls(const Links::Document& document, const std::shared_ptr<const Links>& links,
                  const std::string& stream, Call& call) {
  const detail::hls::Playlist top = detail::hls::parse(document.text, call.source());
  const StreamChoice choice = StreamChoice::parse(stream);
  ShownMaster shown(*links, top, document.address, stream.starts_with("audio:"));
  Playlist playlist{
      .format = "hls",
      .url = url_of_media_playlist(0),
      // The first two would take our context for one of FFmpeg's HTTP client. The third judges a
      // segment by its name, where we judge it by its bytes.
      .options = {{"http_persistent", "0"}, {"http_multiple", "0"}, {"extension_picky", "0"}},
      .has_other_variants = top.variants.size() > 1};
  if (top.variants.empty()) {
    shown.add({}, std::make_shared<MediaPlaylist>(top, document.address, call));
  } else {
    playlist.videos_before = choose_variant(top, choice, shown, call);
  }
  playlist.text = shown.text;
  playlist.make_parts = [links, playlists = shown.playlists] {
    return hls_parts(links, playlists);
  };
  return playlist;
}

}  // namespace surereel::av
