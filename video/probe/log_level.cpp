#include <array>
#include <stdexcept>
#include <string>
#include <utility>

#include "av/ffmpeg.h"
#include "surereel/probe.h"

namespace surereel {
namespace {

constexpr auto kLevels = std::to_array<std::pair<std::string_view, int>>({
    {"quiet", AV_LOG_QUIET},
    {"panic", AV_LOG_PANIC},
    {"fatal", AV_LOG_FATAL},
    {"error", AV_LOG_ERROR},
    {"warning", AV_LOG_WARNING},
    {"info", AV_LOG_INFO},
    {"verbose", AV_LOG_VERBOSE},
    {"debug", AV_LOG_DEBUG},
    {"trace", AV_LOG_TRACE},
});

}  // namespace

void set_ffmpeg_log_level(std::string_view level) {
  std::string known;
  for (const auto& [name, number] : kLevels) {
    if (name == level) {
      av_log_set_level(number);
      return;
    }
    known.append(known.empty() ? "" : ", ").append(name);
  }
  throw std::invalid_argument("level must be one of " + known + ", not \"" + std::string(level) +
                              '"');
}

}  // namespace surereel
