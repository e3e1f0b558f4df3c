#pragma once

#include "base/call.h"
#include "decode/decoder_pool.h"
#include "stream/stream_index.h"
#include "surereel/options.h"

namespace surereel::detail {

/// What every reader does before it touches its source: checks the options, and has the probe
/// judge the build.
DecoderSettings prepare_to_read(const Options& options, Call& call);

/// Throws std::invalid_argument unless `options.stream` is a video stream.
[[nodiscard]] av::StreamChoice video_choice(const Options& options);

/// Indexes a video stream, and warns of what it was found to lack. With a `saved` index there are
/// no such warnings, since its maker has had them.
[[nodiscard]] std::shared_ptr<const StreamIndex> open_index(av::Input input, const Options& options,
                                                            const DecoderSettings& settings,
                                                            Call& call,
                                                            std::string_view saved = {});

/// As `Video::info`. `probed` is a demuxer of the same stream.
[[nodiscard]] Info describe_indexed(const StreamIndex& index, const av::Demuxer& probed);

/// With room for the decoders of so many threads, counted as in `Options::num_threads`.
[[nodiscard]] std::shared_ptr<const DecoderPool> make_pool(int threads);

void warn_truncated(Call& call);
/// Its times would be wrong. Only a caller who accepts damage gets a warning instead.
void refuse_edit_rate(const Options& options, Call& call);

}  // namespace surereel::detail
