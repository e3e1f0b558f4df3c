#include "av/playlist/playlist.h"

#include <fmt/core.h>

#include <utility>

#include "av/stream_choice.h"
#include "surereel/error.h"

namespace surereel::av {

std::optional<int> variant_number(const StreamChoice& choice, std::size_t variants,
                                  const detail::Call& call) {
  if (choice.type != "video" || choice.rule != StreamChoice::Rule::Numbered || variants < 2) {
    return std::nullopt;
  }
  if (std::cmp_less(choice.number, variants)) return choice.number;
  throw FormatError(call.source(),
                    fmt::format("it has no stream video:{}; it has {} variants with video",
                                choice.number, variants));
}

}  // namespace surereel::av
