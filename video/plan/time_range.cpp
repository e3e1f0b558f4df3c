#include "plan/time_range.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace surereel::detail {
namespace {

constexpr double kMostTicks = 0x1p62;

double value_of(const Moment& moment) {
  const auto* exact = std::get_if<Fraction>(&moment);
  if (exact == nullptr) return std::get<double>(moment);
  if (exact->denominator <= 0) throw std::invalid_argument("a denominator must be positive");
  return static_cast<double>(exact->numerator) / static_cast<double>(exact->denominator);
}

enum class Rounding { Down, Up };

std::int64_t whole_ticks(const Moment& moment, Rational tick, Rounding rounding) {
  const double ticks = value_of(moment) * (static_cast<double>(tick.denominator) / tick.numerator);
  const auto* exact = std::get_if<Fraction>(&moment);
  if (exact == nullptr || std::abs(ticks) >= kMostTicks) {
    const double whole = rounding == Rounding::Down ? std::floor(ticks) : std::ceil(ticks);
    return static_cast<std::int64_t>(std::clamp(whole, -kMostTicks, kMostTicks));
  }
  const __int128 above = static_cast<__int128>(exact->numerator) * tick.denominator;
  const __int128 below = static_cast<__int128>(exact->denominator) * tick.numerator;
  const auto quotient = static_cast<std::int64_t>(above / below);
  if (rounding == Rounding::Down) return above % below < 0 ? quotient - 1 : quotient;
  return above % below > 0 ? quotient + 1 : quotient;
}

}  // namespace

void validate_range(const TimeRange& range) {
  const double start = value_of(range.start);
  const double end = range.end ? value_of(*range.end) : HUGE_VAL;
  if (start <= end) return;
  throw std::invalid_argument(
      fmt::format("end_pts must not be before start_pts, but they are {} and {}", end, start));
}

std::int64_t ticks_at(double seconds, Rational time_base) {
  const double ticks = seconds * time_base.denominator / time_base.numerator;
  return std::llround(std::clamp(ticks, -kMostTicks, kMostTicks));
}

std::vector<FrameNumber> frames_in(const FrameTable& table, const TimeRange& range,
                                   Rational time_base) {
  const Rational tick = range.unit == TimeUnit::Second ? time_base : Rational{1, 1};
  const std::int64_t start = whole_ticks(range.start, tick, Rounding::Down);
  const std::int64_t end = whole_ticks(range.end.value_or(HUGE_VAL), tick, Rounding::Up);
  const auto ticks = [&](double seconds) { return ticks_at(seconds, time_base); };
  const std::vector<double>& times = table.times;
  auto first = std::ranges::lower_bound(times, start, {}, ticks);
  if (value_of(range.start) == 0) {
    first = times.begin();
  } else if (start > 0 && first != times.begin() &&
             (first == times.end() || ticks(*first) != start)) {
    --first;
  }
  const auto last = std::max(first, std::ranges::upper_bound(times, end, {}, ticks));
  std::vector<FrameNumber> frames(last - first);
  std::iota(frames.begin(), frames.end(), static_cast<FrameNumber>(first - times.begin()));
  return frames;
}

AudioRequest audio_in(const TimeRange& range, Rational time_base, int sample_rate) {
  const double unit = range.unit == TimeUnit::Second
                          ? 1
                          : static_cast<double>(time_base.numerator) / time_base.denominator;
  AudioRequest request{.exact = false};
  if (value_of(range.start) != 0) request.start = value_of(range.start) * unit;
  if (range.end) request.stop = value_of(*range.end) * unit + 1.0 / sample_rate;
  return request;
}

}  // namespace surereel::detail
