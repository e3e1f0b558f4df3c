#pragma once

#include <functional>
#include <memory>
#include <span>

#include "stream/stream_index.h"

namespace surereel::detail {

/// Gets a frame's place among those asked for, and its picture.
using PictureSink = std::function<void(std::size_t place, const AVFrame& picture, bool damaged)>;

/// Decodes rising frames one at a time, with a decoder that no other work can take away. Throws
/// DamageError for a picture that is lost, and applies `on_damage` to the rest.
void decode_in_order(const std::shared_ptr<const StreamIndex>& index,
                     std::span<const FrameNumber> frames, const DecoderSettings& settings,
                     const Options& options, const PictureSink& sink, Call& call);

}  // namespace surereel::detail
