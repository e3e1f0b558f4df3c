#pragma once

#include <cmath>
#include <memory>
#include <optional>

#include "av/demuxer.h"
#include "base/file_warnings.h"
#include "surereel/writer.h"
#include "write/sound_source.h"

namespace surereel::detail {

/// A stretch of a source's sound, in the source's times.
struct SoundSpan {
  /// The time that becomes 0.
  double origin = 0;
  double start = 0;
  double end = HUGE_VAL;
  /// It has been said already that the file stops early.
  bool known_truncated = false;
};

/// How sound is encoded again.
struct SoundSettings {
  Encoding encoding{};
  std::optional<int> sample_rate{};
  std::optional<int> channels{};
  /// Speed and size matter more than quality.
  bool quick = false;
  bool lossless = false;
  /// Packets are copied as they are, if the container holds them.
  bool may_copy = false;
};

/// Sound that comes from a source.
class CarriedSound : public SoundSource {
 public:
  /// Whether any of it was damaged.
  [[nodiscard]] bool damaged() const noexcept { return damaged_; }

 protected:
  /// The options must outlive it.
  CarriedSound(std::unique_ptr<av::Demuxer> demuxer, const SoundSpan& span, const Options& options)
      : demuxer_(std::move(demuxer)), span_(span), warnings_(options) {}

  void report_damage(std::optional<double> seconds, Call& call);
  void report_early_end(Call& call) const;

  // NOLINTBEGIN(*-non-private-member-variables-in-classes): both kinds read from them
  std::unique_ptr<av::Demuxer> demuxer_;
  SoundSpan span_;
  // NOLINTEND(*-non-private-member-variables-in-classes)

 private:
  FileWarnings warnings_;
  bool damaged_ = false;
};

/// The first usable track, for a file of that container; null if there is none. The options must
/// outlive it. Throws UnsupportedError if it can be neither copied nor decoded.
[[nodiscard]] std::unique_ptr<CarriedSound> carry_sound(const av::Input& input,
                                                        const SoundSpan& span,
                                                        const SoundSettings& settings,
                                                        const AVOutputFormat& container,
                                                        const Options& options, Call& call);

}  // namespace surereel::detail
