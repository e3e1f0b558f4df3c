#include "decode/decoder_pool.h"

#include <fmt/ranges.h>

#include <array>

#include "decode/software/software_decoder.h"
#include "decode/stills/still_decoder.h"

namespace surereel::detail {
namespace {

std::string describe(const DecoderSpec& spec) {
  const AVCodecParameters& codec = *spec.video.codec;
  const av::ColourTags tags = av::tags_of(*spec.video.codec);
  const auto numbers = std::to_array<std::int64_t>({codec.codec_id,
                                                    codec.codec_tag,
                                                    codec.width,
                                                    codec.height,
                                                    codec.format,
                                                    codec.bits_per_coded_sample,
                                                    codec.bits_per_raw_sample,
                                                    codec.video_delay,
                                                    tags.matrix,
                                                    tags.range,
                                                    tags.primaries,
                                                    tags.transfer,
                                                    tags.siting,
                                                    spec.settings.threads,
                                                    spec.settings.pixel_limit,
                                                    spec.settings.live ? 1 : 0,
                                                    spec.settings.motion ? 1 : 0,
                                                    spec.settings.rough ? 1 : 0,
                                                    spec.film_grain ? 1 : 0,
                                                    spec.needs_libvpx() ? 1 : 0,
                                                    spec.headers.transfer,
                                                    std::ssize(spec.headers.record)});
  return fmt::format("{} {}{}", fmt::join(numbers, " "), spec.headers.record, spec.headers.units);
}

std::int64_t key_of(const std::string& spec) {
  return static_cast<std::int64_t>(hash_of(bytes_of(spec)));
}

std::size_t memory_of(const DecoderSpec& spec) {
  const Size size = spec.video.first_format.size;
  const std::size_t threads = spec.settings.threads;
  const std::size_t picture = std::size_t{2} * size.width * size.height;
  // The pictures that a decoder refers to or has in hand, and its own tables and stacks. Even the
  // largest must fit on a shelf, or going forward would start over each time.
  return std::min((8 + 2 * threads) * picture + threads * (std::size_t{2} << 20),
                  kShelvedBytes / 4);
}

}  // namespace

PooledDecoder DecoderPool::lease(const DecoderSpec& spec, const std::string& source) const {
  if (spec.video.picture_files) return {std::make_unique<StillDecoder>(spec), {}};
  std::string wanted = describe(spec);
  const std::shared_ptr<PooledDecoder> idle = idle_.take(key_of(wanted));
  if (idle && idle->spec == wanted) return std::move(*idle);
  return {std::make_unique<SoftwareDecoder>(spec, source), std::move(wanted), memory_of(spec)};
}

void DecoderPool::give_back(PooledDecoder used) const {
  if (!used.decoder->forget()) return;
  const auto idle = std::make_shared<PooledDecoder>(std::move(used));
  idle_.put(key_of(idle->spec), idle, idle->bytes);
}

}  // namespace surereel::detail
