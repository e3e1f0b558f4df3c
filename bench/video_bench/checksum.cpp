#include "video_bench/checksum.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "av/handles.h"

namespace surereel::bench {
namespace {

/// Before FFmpeg 5, a length is an int.
constexpr std::size_t kHashedAtOnce = std::size_t{1} << 16;

void hash_bytes(AVMurMur3* state, const void* data, std::size_t size) {
  for (std::size_t done = 0; done < size; done += kHashedAtOnce) {
    av_murmur3_update(state, static_cast<const std::uint8_t*>(data) + done,
                      static_cast<int>(std::min(kHashedAtOnce, size - done)));
  }
}

}  // namespace

Checksum::Checksum() : state_(av::allocated(av_murmur3_alloc()), av_free) {
  av_murmur3_init(state_.get());
}

void Checksum::add(const Tensor& tensor) {
  if (!tensor.defined()) return;
  if (tensor.is_contiguous()) {
    hash_bytes(state_.get(), tensor.data(), tensor.byte_count());
  } else if (tensor.shape().size() > 1) {
    for (std::int64_t row = 0; row < tensor.shape()[0]; ++row) add(tensor[row]);
  } else {
    const auto bytes = static_cast<std::int64_t>(size_of(tensor.dtype()));
    for (std::int64_t i = 0; i < tensor.shape()[0]; ++i) {
      hash_bytes(state_.get(), tensor.data_as<std::byte>() + i * tensor.strides()[0] * bytes,
                 bytes);
    }
  }
}

void Checksum::add(const std::filesystem::path& file) {
  std::ifstream input(file, std::ios::binary);
  std::vector<char> block(kHashedAtOnce);
  while (input.read(block.data(), kHashedAtOnce).gcount() > 0) {
    hash_bytes(state_.get(), block.data(), input.gcount());
  }
}

Digest Checksum::finish() {
  Digest digest{};
  av_murmur3_final(state_.get(), digest.data());
  return digest;
}

std::string to_hex(const Digest& digest) { return fmt::format("{:02x}", fmt::join(digest, "")); }

}  // namespace surereel::bench
