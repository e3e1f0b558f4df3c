#include "audio/sample_window.h"

#include <fmt/core.h>

#include <algorithm>

#include "surereel/error.h"

namespace surereel::detail {

SampleWindow::SampleWindow(std::int64_t first, std::int64_t last, const av::AudioFormat& format,
                           const Options& options, double other_bytes)
    : first_(first),
      last_(last),
      format_(format),
      options_(options),
      limit_(first +
             static_cast<std::int64_t>((static_cast<double>(options.byte_limit) - other_bytes) /
                                       sizeof(float) / format.channels)) {}

void SampleWindow::add(std::int64_t number, const SampleRun& run, const Call& call) {
  constexpr std::int64_t kBlockSamples = 1 << 18;
  const std::int64_t from = std::clamp(number, end_, last_);
  const std::int64_t to = std::min(number + run.count, last_);
  if (run.count == 0 || to <= end_) return;
  silent_ += from - end_;
  end_ = to;
  check_limits(call);
  if (from == to) return;
  if (blocks_.empty() || blocks_.back().end() != from ||
      to - blocks_.back().first > kBlockSamples) {
    // Only a block that follows a full one is likely to fill up.
    const bool long_run = !blocks_.empty() && blocks_.back().end() == from;
    blocks_.push_back({from, std::vector<std::vector<float>>(format_.channels)});
    for (auto& plane : blocks_.back().planes) plane.reserve(long_run ? kBlockSamples : 0);
  }
  for (int c = 0; c < format_.channels; ++c) {
    std::vector<float>& plane = blocks_.back().planes[c];
    plane.insert(plane.end(), run.planes[c] + (from - number), run.planes[c] + (to - number));
  }
}

void SampleWindow::check_limits(const Call& call) const {
  if (silent_ > kMostSilentSeconds * format_.sample_rate) {
    throw LimitError(call.source(),
                     fmt::format("the gaps in its audio's times come to more than {} s of silence; "
                                 "read a shorter range",
                                 kMostSilentSeconds));
  }
  if (end_ > limit_) throw_over_limit(call);
}

void SampleWindow::throw_over_limit(const Call& call) const {
  throw LimitError(call.source(),
                   fmt::format("with its audio the result is over byte_limit ({}); read a shorter "
                               "range, take it from a VideoReader, or raise the limit",
                               options_.byte_limit));
}

Tensor SampleWindow::take(Call& call) {
  Tensor result =
      Tensor::empty(DType::Float32, {format_.channels, end_ - first_}, options_.allocator);
  const auto place = [&](int channel, std::int64_t number) {
    return result.data_as<float>() + channel * (end_ - first_) + (number - first_);
  };
  // The newest block goes first, so that the heap can shrink as the result fills.
  std::int64_t filled_from = end_;
  for (; !blocks_.empty(); blocks_.pop_back(), call.check()) {
    const Block& block = blocks_.back();
    for (int c = 0; c < format_.channels; ++c) {
      std::ranges::copy(block.planes[c], place(c, block.first));
      std::fill(place(c, block.end()), place(c, filled_from), 0.0F);
    }
    filled_from = block.first;
  }
  for (int c = 0; c < format_.channels; ++c) {
    std::fill(place(c, first_), place(c, filled_from), 0.0F);
  }
  return result;
}

}  // namespace surereel::detail
