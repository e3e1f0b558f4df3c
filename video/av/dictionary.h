#pragma once

#include <map>
#include <string>

#include "av/ffmpeg.h"

namespace surereel::av {

using OptionMap = std::map<std::string, std::string>;

/// Options for an FFmpeg call, which removes those that it knows.
class Dictionary {
 public:
  explicit Dictionary(const OptionMap& options = {}) {
    for (const auto& [key, value] : options) set(key, value);
  }
  Dictionary(const Dictionary&) = delete;
  Dictionary& operator=(const Dictionary&) = delete;
  ~Dictionary() { av_dict_free(&entries_); }

  void set(const std::string& key, const std::string& value) {
    av_dict_set(&entries_, key.c_str(), value.c_str(), 0);
  }
  [[nodiscard]] bool contains(const std::string& key) const {
    return av_dict_get(entries_, key.c_str(), nullptr, AV_DICT_MATCH_CASE) != nullptr;
  }
  /// Those of `given` that FFmpeg did not take.
  [[nodiscard]] OptionMap left_of(OptionMap given) const {
    std::erase_if(given, [&](const auto& option) { return !contains(option.first); });
    return given;
  }
  [[nodiscard]] AVDictionary** address() noexcept { return &entries_; }

 private:
  AVDictionary* entries_ = nullptr;
};

}  // namespace surereel::av
