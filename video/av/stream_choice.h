#pragma once

#include <string>

#include "av/container.h"

namespace surereel::av {

/// As `StreamInfo::type`.
[[nodiscard]] std::string type_of(const AVStream& stream);

/// A parsed "video", "audio" or "type:N".
struct StreamChoice {
  std::string type;
  int number = 0;

  /// Throws std::invalid_argument.
  [[nodiscard]] static StreamChoice parse(const std::string& text);
};

/// The chosen stream, or null.
[[nodiscard]] AVStream* find_stream(const Container& container, const StreamChoice& choice);
/// Throws FormatError, listing what the file has.
[[nodiscard]] AVStream& require_stream(const Container& container, const StreamChoice& choice,
                                       const std::string& source);

}  // namespace surereel::av
