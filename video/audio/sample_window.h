#pragma once

#include <cstdint>
#include <vector>

#include "audio/audio_resampler.h"
#include "base/call.h"
#include "surereel/tensor.h"

namespace surereel::detail {

/// Keeps the samples numbered [first, last) of a stream whose length is not known in advance.
class SampleWindow {
 public:
  /// A wild timestamp must not turn a small file into a huge result.
  static constexpr std::int64_t kMostSilentSeconds = 3600;

  /// `other_bytes` is what the rest of the result takes of `byte_limit`.
  SampleWindow(std::int64_t first, std::int64_t last, const av::AudioFormat& format,
               const Options& options, double other_bytes);

  /// Planar samples, the first of which has this number. What overlaps earlier runs is dropped,
  /// and a gap is silence.
  void add(std::int64_t number, const SampleRun& run, const Call& call);
  [[nodiscard]] bool full() const noexcept { return end_ >= last_; }
  /// The number of the first sample that `byte_limit` has no room for.
  [[nodiscard]] std::int64_t limit() const noexcept { return limit_; }
  [[noreturn]] void throw_over_limit(const Call& call) const;
  /// (channels, samples).
  [[nodiscard]] Tensor take(Call& call);

 private:
  /// Consecutive samples, with one vector for each channel.
  struct Block {
    std::int64_t first;
    std::vector<std::vector<float>> planes;

    [[nodiscard]] std::int64_t end() const { return first + std::ssize(planes.front()); }
  };

  void check_limits(const Call& call) const;

  std::int64_t first_;
  std::int64_t last_;
  av::AudioFormat format_;
  const Options& options_;
  std::int64_t limit_;
  std::vector<Block> blocks_;
  /// Everything before this is settled.
  std::int64_t end_ = first_;
  std::int64_t silent_ = 0;
};

}  // namespace surereel::detail
