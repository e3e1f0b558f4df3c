#include "soak/exercise.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "surereel/video.h"
#include "surereel/video_reader.h"

namespace surereel::soak {
namespace {

void promised(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

Options choose_options(Random& random) {
  // A damaged header may claim any size, and up to the limit that is honoured.
  Options options{.num_threads = random() % 4 == 0 ? 3 : 1,
                  .on_damage = random() % 4 == 0 ? OnDamage::Raise : OnDamage::Warn,
                  .pixel_limit = 1920 * 1080};
  const auto variety = random() % 4;
  if (variety == 0) options.picture.size = Size{24, 40};
  if (variety == 1) options.picture.pixels = Pixels::Yuv;
  return options;
}

class Exercise {
 public:
  Exercise(const std::string& bytes, Random& random, Tally& tally)
      : source_(Source::bytes(std::as_bytes(std::span(bytes)))),
        options_(choose_options(random)),
        random_(random),
        tally_(tally) {}

  void run() {
    attempt([&] { static_cast<void>(info(source_, options_)); });
    attempt([&] { read_forward(); });
    attempt([&] { read_at_random(); });
  }

 private:
  std::optional<ErrorCode> attempt(const std::function<void()>& work) {
    try {
      work();
      return std::nullopt;
    } catch (const Error& error) {
      // The bytes are in memory, so such a code would send a caller round a retry loop for ever.
      promised(error.code() < ErrorCode::Read, "an error that is worth a retry");
      ++tally_.errors.at(static_cast<std::size_t>(error.code()));
      return error.code();
    } catch (const std::invalid_argument& error) {
      // The one option here that does not fit every picture: an RGB stream has no such planes.
      if (!std::string_view(error.what()).starts_with("<bytes>: pixels=\"yuv\"")) throw;
      return ErrorCode::Unsupported;
    }
  }

  void count(bool damaged) {
    promised(!damaged || options_.on_damage == OnDamage::Warn, "a damaged frame was not raised");
    ++tally_.frames;
    tally_.flagged += damaged ? 1 : 0;
  }

  void iterate(VideoReader& reader, int most_calls, bool times_rise = true) {
    double last_time = -HUGE_VAL;
    bool ended = false;
    // Damage passes, but another error comes again on every call.
    for (int refusals = 0; !ended && refusals < 2 && most_calls > 0; --most_calls) {
      const std::optional<ErrorCode> error = attempt([&] {
        const std::optional<Frame> frame = reader.next();
        ended = !frame;
        if (ended) return;
        promised(std::isfinite(frame->pts), "a time is not a number");
        promised(!times_rise || frame->pts >= last_time, "a time fell");
        last_time = frame->pts;
        count(frame->damaged);
      });
      refusals += error && error != ErrorCode::Damage ? 1 : 0;
    }
  }

  void read_forward() {
    VideoReader reader(source_, options_);
    ++tally_.opened;
    iterate(reader, 200);
    for (const SeekTo target : {SeekTo::Frame, SeekTo::Keyframe}) {
      attempt([&] { reader.seek(static_cast<double>(random_() % 250) / 100, target); });
      iterate(reader, 3);
    }
    if (std::ranges::count(reader.streams(), "audio", &StreamInfo::type) == 0) return;
    reader.set_current_stream("audio");
    iterate(reader, 200, false);
  }

  void read_at_random() {
    const Video video(source_, options_);
    promised(video.size() > 0 && std::ranges::is_sorted(video.pts()), "the index is unsound");
    const auto any_index = [&] { return static_cast<std::int64_t>(random_() % video.size()); };
    const auto take = [&](const Frames& frames) {
      for (const bool damaged : frames.damaged) count(damaged);
    };
    attempt([&] { static_cast<void>(video.info()); });
    for (int back = 1; back <= std::min<std::int64_t>(3, video.size()); ++back) {
      attempt([&] { count(video[-back].damaged); });
    }
    attempt([&] { take(video.frames({any_index(), any_index(), any_index()})); });
    attempt([&] { take(video.at({video.pts()[any_index()]})); });
    attempt([&] { take(video.sample({.count = 4, .tolerance = random_() % 2 == 0 ? 0 : 0.3})); });
    attempt([&] { count(Video::restore(source_, video.saved_index(), options_)[0].damaged); });
  }

  Source source_;
  Options options_;
  Random& random_;
  Tally& tally_;
};

}  // namespace

void exercise(const std::string& bytes, Random& random, Tally& tally) {
  Exercise(bytes, random, tally).run();
}

}  // namespace surereel::soak
