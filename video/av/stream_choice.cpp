#include "av/stream_choice.h"

#include <fmt/ranges.h>

#include <charconv>
#include <map>
#include <stdexcept>
#include <vector>

#include "surereel/error.h"

namespace surereel::av {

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
  if (colon != std::string::npos) {
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data() + colon + 1, end, choice.number);
    valid = valid && parsed.ec == std::errc() && parsed.ptr == end && choice.number >= 0;
  }
  if (valid) return choice;
  throw std::invalid_argument(fmt::format(
      R"(stream must be "video", "audio" or "type:N", such as "video:1", not "{}")", text));
}

AVStream* find_stream(const Container& container, const StreamChoice& choice) {
  int passed = 0;
  for (AVStream* stream : container.streams()) {
    if (type_of(*stream) == choice.type && passed++ == choice.number) return stream;
  }
  return nullptr;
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
  const std::string wanted = choice.number == 0
                                 ? fmt::format("{} stream", choice.type)
                                 : fmt::format("stream {}:{}", choice.type, choice.number);
  throw FormatError(
      source, fmt::format("it has no {}; its streams are: {}", wanted, fmt::join(held, ", ")));
}

}  // namespace surereel::av
