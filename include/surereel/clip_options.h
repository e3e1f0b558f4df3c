#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "surereel/picture.h"
#include "surereel/sequence.h"

namespace surereel {

enum class ClipStart {
  Random,
  Center,
  /// A video's clips are evenly spaced, from its first frame to its last.
  Spread,
};

enum class OnShort { Raise, RepeatLast, Skip };
enum class OnError { Raise, Skip };

/// A region drawn as torchvision's RandomResizedCrop draws it, which `size` then resizes.
struct RandomResizedCrop {
  /// The least and the most of the picture's area.
  std::pair<double, double> scale{0.08, 1.0};
  /// The least and the most width over height, as it is displayed.
  std::pair<double, double> ratio{3.0 / 4, 4.0 / 3};
};

/// What every clip's sound is converted to.
struct ClipAudio {
  int sample_rate = 0;
  int channels = 0;
};

/// How the clips of one name differ from the others of their rows.
struct NameOptions {
  /// In place of all the loader's.
  PictureOptions picture{};
  /// Gives it a random crop and flip of its own.
  std::optional<std::uint64_t> seed{};
};

/// What a ClipLoader takes beyond the `Options` of every reader. Fields are only added at the end.
struct ClipOptions {
  /// In each clip. It must be given, unless every row gives its own.
  int frames = 0;
  /// Three ways to space a clip's frames: by count, by time, or one from each of `frames` equal
  /// spans of the whole video. Give one at most.
  int stride = 1;
  std::optional<double> fps{};
  bool whole_video = false;

  int batch_size = 1;
  ClipStart start = ClipStart::Random;
  /// Each source gives `clips` times `crops` views, one after another. The crops slide a window of
  /// `center_crop`, or else a square of an int `size`, from one end of the picture to the other.
  int clips = 1;
  int crops = 1;

  /// Both are drawn once for each clip.
  std::optional<RandomResizedCrop> random_resized_crop{};
  /// The chance of a flip from left to right.
  double random_flip = 0;

  bool shuffle = false;
  std::uint64_t seed = 0;
  bool drop_last = false;
  OnShort on_short = OnShort::Raise;
  OnError on_error = OnError::Raise;
  int rank = 0;
  int world_size = 1;
  /// Batches decoded ahead of the caller. One more is begun while the caller waits.
  int prefetch = 1;

  /// A time of a Clip that is further than this many seconds from any frame makes a bad clip.
  std::optional<double> within{};
  /// Seconds by which a clip may move, as a whole and within its segment, to where it is cheapest
  /// to decode. One of exact times or indices never moves.
  double tolerance = 0;
  std::optional<ClipAudio> audio{};
  /// Row numbers, one at a time or a batch at a time. The loader then neither shuffles nor shards.
  Sequence<std::int64_t> sampler{};
  Sequence<std::vector<std::int64_t>> batch_sampler{};
  std::map<std::string, NameOptions> per_name{};
  /// Decoded pictures are kept from pass to pass, before any crop or resize, until they fill this.
  std::int64_t keep_bytes = 0;
};

}  // namespace surereel
