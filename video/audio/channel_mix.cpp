#include "audio/channel_mix.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "av/resampler.h"

namespace surereel::detail {
namespace {

constexpr int kUnnamedSpeaker = -1;

constexpr std::uint64_t mask_of(std::initializer_list<int> speakers) {
  std::uint64_t mask = 0;
  for (const int speaker : speakers) mask |= std::uint64_t{1} << speaker;
  return mask;
}

// By the numbers of FFmpeg's AVChannel, of which old versions name only some.
constexpr std::uint64_t kLeftSpeakers =
    mask_of({0, 4, 6, 9, 12, 15, 29, 31, 33, 36, 39, 41, 43, 61});
constexpr std::uint64_t kRightSpeakers =
    mask_of({1, 5, 7, 10, 14, 17, 30, 32, 34, 37, 40, 42, 44, 62});
constexpr std::uint64_t kSubwoofers = mask_of({3, 35});

bool is_among(int speaker, std::uint64_t mask) {
  return speaker >= 0 && speaker < 64 && (mask >> speaker & 1) != 0;
}

std::vector<int> speakers_of(const av::AudioFormat& format) {
  if (!format.speakers.empty()) return format.speakers;
  std::vector<int> speakers;
  for (std::uint64_t rest = av::likely_layout(format); rest != 0; rest &= rest - 1) {
    speakers.push_back(std::countr_zero(rest));
  }
  speakers.resize(format.channels, kUnnamedSpeaker);
  return speakers;
}

class Mix {
 public:
  Mix(const av::AudioFormat& from, const av::AudioFormat& to)
      : from_(from), to_(to), inputs_(speakers_of(from)), outputs_(speakers_of(to)) {}

  av::MixMatrix make() {
    // Of unnamed channels, such as an array's microphones, one channel is the plain mean.
    if (from_.layout != 0 || (from_.speakers.empty() && to_.channels > 1)) add_usual_gains();
    for (int in = 0; in < from_.channels; ++in) {
      if (inputs_[in] >= av::kFirstAmbisonic) {
        add_ambisonic(in);
      } else if (!is_heard(in) && !(from_.layout != 0 && is_among(inputs_[in], kSubwoofers))) {
        add_unplaced(in);
      }
    }
    double loudest = 1;
    for (int out = 0; out < to_.channels; ++out) {
      const auto add = [](double sum, double each) { return sum + std::abs(each); };
      loudest = std::max(loudest,
                         std::accumulate(&gain(out, 0), &gain(out, 0) + from_.channels, 0.0, add));
    }
    for (double& each : gains_) each /= loudest;
    return std::move(gains_);
  }

 private:
  double& gain(int out, int in) { return gains_[out * av::kMostChannels + in]; }

  bool is_heard(int in) {
    for (int out = 0; out < to_.channels; ++out) {
      if (gain(out, in) != 0) return true;
    }
    return false;
  }

  void add_usual_gains() {
    const std::uint64_t from = av::likely_layout(from_);
    const std::uint64_t to = av::likely_layout(to_);
    if (from == 0 || to == 0) return;
    av::MixMatrix usual(gains_.size());
    av::fill_usual_mix(from, to, usual);
    const auto place = [](int speaker, std::uint64_t mask) {
      return std::popcount(mask & ((std::uint64_t{1} << speaker) - 1));
    };
    for (int out = 0; out < to_.channels; ++out) {
      for (int in = 0; in < from_.channels; ++in) {
        gain(out, in) =
            usual[place(outputs_[out], to) * av::kMostChannels + place(inputs_[in], from)];
      }
    }
  }

  /// It goes to the front, on its own side if it has one.
  void add_unplaced(int in) {
    const bool named = from_.layout != 0 && to_.channels > 1;
    if (!(named && is_among(inputs_[in], kRightSpeakers))) gain(0, in) = M_SQRT1_2;
    if (to_.channels > 1 && !(named && is_among(inputs_[in], kLeftSpeakers))) {
      gain(1, in) = M_SQRT1_2;
    }
  }

  /// W hears all directions alike, and Y is left less right.
  void add_ambisonic(int in) {
    const int part = inputs_[in] - av::kFirstAmbisonic;
    if (part > (to_.channels > 1 ? 1 : 0)) return;
    gain(0, in) = 1;
    if (to_.channels > 1) gain(1, in) = part == 0 ? 1 : -1;
  }

  const av::AudioFormat& from_;
  const av::AudioFormat& to_;
  std::vector<int> inputs_;
  std::vector<int> outputs_;
  av::MixMatrix gains_ = av::MixMatrix(std::size_t{av::kMostChannels} * av::kMostChannels);
};

}  // namespace

av::MixMatrix mix_matrix(const av::AudioFormat& from, const av::AudioFormat& to) {
  const bool unnamed = from.layout == 0 || to.layout == 0;
  if (from.channels == to.channels && (unnamed || speakers_of(from) == speakers_of(to))) return {};
  return Mix(from, to).make();
}

}  // namespace surereel::detail
