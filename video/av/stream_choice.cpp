#include "av/stream_choice.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <stdexcept>
#include <vector>

#include "av/compat.h"
#include "av/decoder_choice.h"
#include "av/playlist/playlist.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

std::vector<AVStream*> streams_of_type(const Container& container, const std::string& type) {
  std::vector<AVStream*> found;
  for (AVStream* stream : container.streams()) {
    if (type_of(*stream) == type) found.push_back(stream);
  }
  return found;
}

/// Matroska counts no frames, but its muxers tag each track with how long it lasts.
bool is_tagged_as_one_frame_long(const AVStream& stream) {
  const AVDictionaryEntry* tag = av_dict_get(stream.metadata, "DURATION", nullptr, 0);
  std::int64_t microseconds = 0;
  return tag != nullptr && av_parse_time(&microseconds, tag->value, 1) == 0 &&
         stream.avg_frame_rate.num > 0 &&
         static_cast<double>(microseconds) * av_q2d(stream.avg_frame_rate) < 1.5 * AV_TIME_BASE;
}

/// FFmpeg gives an AVIF or HEIF item no flag, only a count of 1. So it does a fragmented track
/// whose first fragment is one frame, but there the index goes on.
bool is_still_picture(const AVStream& stream) {
  return stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
         ((stream.disposition & AV_DISPOSITION_STILL_IMAGE) != 0 ||
          (stream.nb_frames == 1 && index_entry_count(stream) <= 1) ||
          (stream.nb_frames == 0 && is_tagged_as_one_frame_long(stream)));
}

bool has_decoder(const AVStream* stream) {
  return software_decoder(stream->codecpar->codec_id) != nullptr;
}

bool is_usable(const AVStream* stream) { return !is_still_picture(*stream) && has_decoder(stream); }

AVStream* first_usable(const std::vector<AVStream*>& candidates) {
  const auto usable = std::ranges::find_if(candidates, is_usable);
  return usable != candidates.end() ? *usable : candidates.front();
}

AVStream* best_among(std::vector<AVStream*> candidates, AVFormatContext& context) {
  const AVMediaType type = candidates.front()->codecpar->codec_type;
  const int index = av_find_best_stream(&context, type, -1, -1, nullptr, 0);
  const auto best = std::ranges::find(candidates, index, &AVStream::index);
  if (best != candidates.end() && has_decoder(*best)) return *best;
  // It chose cover art, or what no player could play. The default flag decides among the rest.
  std::ranges::stable_partition(candidates, [](const AVStream* stream) {
    return (stream->disposition & AV_DISPOSITION_DEFAULT) != 0;
  });
  return first_usable(candidates);
}

}  // namespace

std::string type_of(const AVStream& stream) {
  switch (stream.codecpar->codec_type) {
    case AVMEDIA_TYPE_VIDEO:
      return (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0 ? "cover" : "video";
    case AVMEDIA_TYPE_AUDIO:
      return "audio";
    case AVMEDIA_TYPE_SUBTITLE:
      return stream.codecpar->codec_id == AV_CODEC_ID_EIA_608 ? "cc" : "subtitles";
    default:
      return "data";
  }
}

StreamChoice StreamChoice::parse(const std::string& text) {
  const std::size_t colon = text.find(':');
  StreamChoice choice{text.substr(0, colon)};
  bool valid = choice.type == "video" || choice.type == "audio";
  if (text == choice.type + ":best") {
    choice.rule = Rule::Best;
  } else if (colon != std::string::npos) {
    choice.rule = Rule::Numbered;
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data() + colon + 1, end, choice.number);
    valid = valid && parsed.ec == std::errc() && parsed.ptr == end && choice.number >= 0;
  }
  if (valid) return choice;
  throw std::invalid_argument(
      fmt::format(R"(stream must be "video", "audio" or "type:N", such as "video:1", not "{}"; )"
                  R"("type:best" is FFmpeg's choice)",
                  text));
}

AVStream* find_stream(const Container& container, const StreamChoice& choice) {
  std::vector<AVStream*> candidates = streams_of_type(container, choice.type);
  const bool numbered = choice.rule == StreamChoice::Rule::Numbered;
  const Playlist* playlist = numbered && choice.type == "video" ? container.playlist() : nullptr;
  const int number = choice.number - (playlist != nullptr ? playlist->videos_before : 0);
  if (number < 0 || number >= std::ssize(candidates)) return nullptr;
  if (numbered) return candidates[number];
  if (choice.rule == StreamChoice::Rule::FirstUsable) return first_usable(candidates);
  return best_among(std::move(candidates), container.context());
}

AVStream* find_stream_in_header(const Container& container, const StreamChoice& choice) {
  const bool settled = choice.rule == StreamChoice::Rule::Numbered ||
                       streams_of_type(container, choice.type).size() == 1;
  return settled ? find_stream(container, choice) : nullptr;
}

AVStream& require_stream(const Container& container, const StreamChoice& choice,
                         const std::string& source) {
  if (AVStream* stream = find_stream(container, choice)) return *stream;
  std::map<std::string, int> counts;
  for (const AVStream* stream : container.streams()) ++counts[type_of(*stream)];
  std::vector<std::string> held;
  held.reserve(counts.size());
  for (const auto& [type, count] : counts) held.push_back(fmt::format("{} {}", count, type));
  if (held.empty()) held.emplace_back("none");
  if (container.playlist() != nullptr && container.playlist()->has_other_variants) {
    held.emplace_back("and those of other variants, which `stream` chooses as it is opened");
  }
  const std::string wanted = choice.number == 0
                                 ? fmt::format("{} stream", choice.type)
                                 : fmt::format("stream {}:{}", choice.type, choice.number);
  throw FormatError(
      source, fmt::format("it has no {}; its streams are: {}", wanted, fmt::join(held, ", ")));
}

}  // namespace surereel::av
