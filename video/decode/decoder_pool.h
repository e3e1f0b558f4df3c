#pragma once

#include <memory>
#include <string>

#include "base/shelf.h"
#include "decode/decoder.h"

namespace surereel::detail {

/// A decoder, with what the pool needs to take it back.
struct PooledDecoder {
  std::unique_ptr<Decoder> decoder;
  /// Equal for two specs only if a decoder that was made for one is right for the other.
  std::string spec;
  /// A guess at what it keeps alive.
  std::size_t bytes = 0;
};

/// Idle decoders, kept by what they decode and not by file. It is thread-safe.
class DecoderPool {
 public:
  explicit DecoderPool(int most_idle) : idle_(kShelvedBytes, most_idle) {}

  /// One with no past. Throws UnsupportedError if the loaded FFmpeg cannot decode this codec.
  [[nodiscard]] PooledDecoder lease(const DecoderSpec& spec, const std::string& source) const;
  /// Only one that has had no headers but those of its spec.
  void give_back(PooledDecoder used) const;

 private:
  Shelf<PooledDecoder> idle_;
};

}  // namespace surereel::detail
