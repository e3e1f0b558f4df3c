#pragma once

#include <string>

#include "av/container.h"

namespace surereel::av {

/// As `StreamInfo::type`.
[[nodiscard]] std::string type_of(const AVStream& stream);

/// A parsed "type", "type:N" or "type:best", where the type is "video" or "audio".
struct StreamChoice {
  enum class Rule {
    /// The first that has a decoder and is not a still picture, or else the first.
    FirstUsable,
    Numbered,
    /// FFmpeg's choice.
    Best,
  };

  std::string type;
  Rule rule = Rule::FirstUsable;
  /// For `Numbered`.
  int number = 0;

  /// Throws std::invalid_argument.
  [[nodiscard]] static StreamChoice parse(const std::string& text);
};

/// For a container that has not been probed. Null also where probing could change the choice.
[[nodiscard]] AVStream* find_stream_in_header(const Container& container,
                                              const StreamChoice& choice);

/// The chosen stream, or null.
[[nodiscard]] AVStream* find_stream(const Container& container, const StreamChoice& choice);
/// Throws FormatError, listing what the file has.
[[nodiscard]] AVStream& require_stream(const Container& container, const StreamChoice& choice,
                                       const std::string& source);

}  // namespace surereel::av
