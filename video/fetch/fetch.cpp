// Note: meeting requests
//
// A fetch plans the runs of decoding that its frames need, and carries them out. What does not
// come, or fails its check, is planned again from 1, 2 and 4 GOPs earlier, and at last from the
// start. A keyframe that turns out to be false is noted in the index, and costs no attempt.
//
// Invariant: a request is met only by a picture that is known to be its frame. Otherwise it is
// lost.

#include "fetch/fetch.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

#include "fetch/fetch_ahead.h"
#include "os/threads.h"

namespace surereel::detail {
namespace {

/// How many GOPs each attempt steps back. The last decodes from the start.
constexpr std::array<int, 5> kGopsBack{0, 1, 2, 4, INT32_MAX};
/// Starting a decoder's threads costs more than they save on so few packets.
constexpr std::int64_t kTooShortForThreads = 4;
/// These are all in memory at once, since GOPs are checked before any is decoded.
constexpr std::int64_t kMostBytesToCheck = std::int64_t{32} << 20;

/// The steps' places in the order in which workers take them. It is the file's, for the sake of
/// read-ahead, except that the last few go longest first, so that the workers finish together.
std::vector<std::size_t> work_order(std::span<const Step> steps, int workers, bool slow_input) {
  constexpr std::ptrdiff_t kLastFewEach = 4;
  std::vector<std::size_t> order(steps.size());
  std::iota(order.begin(), order.end(), 0);
  if (workers == 1 || slow_input) return order;
  const auto last_few = order.end() - std::min(kLastFewEach * workers, std::ssize(order));
  std::ranges::stable_sort(last_few, order.end(), std::greater{},
                           [&](std::size_t place) { return steps[place].cost(); });
  return order;
}

class Fetch {
 public:
  Fetch(OpenStream& stream, std::span<const Request> requests, int threads, Call& call)
      : stream_(stream),
        index_(*stream.index()),
        requests_(requests),
        threads_(threads),
        call_(call),
        outcomes_(requests.size()),
        unmet_(requests.size()) {
    std::iota(unmet_.begin(), unmet_.end(), 0);
    std::ranges::sort(unmet_, {}, [&](std::size_t place) { return requests_[place].frame; });
  }

  std::vector<Outcome> run(const std::optional<Forecast>& forecast) {
    index_.input().bytes->check_unchanged(call_);
    std::vector<FrameNumber> frames = unmet_frames();
    frames.erase(std::ranges::unique(frames).begin(), frames.end());
    const GopInspection gops = checked_gops(frames);
    foreseen_ = forecast.has_value();
    forecast_ = forecast ? *forecast : stream_.observe(frames);
    for (const std::size_t place : unmet_) {
      if (const auto kept = stream_.kept(requests_[place].frame)) meet(place, *kept);
      call_.check();
    }
    for (std::size_t tries = 0; tries < kGopsBack.size() && forget_settled(gops.table(), tries);) {
      found_false_gop_ = false;
      attempt(gops, kGopsBack.at(tries));
      if (!found_false_gop_) ++tries;
    }
    // Again, in case it was written to while it was being read.
    index_.input().bytes->check_unchanged(call_);
    return std::move(outcomes_);
  }

 private:
  [[nodiscard]] std::vector<FrameNumber> unmet_frames() const {
    std::vector<FrameNumber> frames;
    frames.reserve(unmet_.size());
    for (const std::size_t place : unmet_) frames.push_back(requests_[place].frame);
    return frames;
  }

  GopInspection checked_gops(const std::vector<FrameNumber>& frames) {
    const auto is_known = [gops = index_.gops()](FrameNumber frame) {
      return gops.order_is_known(gops.table().gop_of(frame));
    };
    if (index_.input().is_slow() && !std::ranges::all_of(frames, is_known)) {
      checked_bytes_ = fetch_ahead(index_, frames, kMostBytesToCheck, call_);
    }
    return index_.gops_for(frames, call_);
  }

  /// Returns whether any request is left.
  bool forget_settled(const FrameTable& table, std::size_t tries) {
    // Errors explain a loss, once the GOP before has had its chance to stand in for a key.
    const bool explained = troubled_.exchange(false) && tries > 1 && !found_false_gop_;
    std::erase_if(unmet_, [&](std::size_t place) {
      const std::uint32_t digest = table.digest_of(requests_[place].frame);
      return outcomes_[place].fate != Fate::Lost || digest == kLostDigest ||
             (explained && digest == kNoDigest);
    });
    return !unmet_.empty();
  }

  /// `twin` is a request that has just been met with the same picture.
  void meet(std::size_t place, const Picture& picture, const Request* twin = nullptr) {
    const Request& request = requests_[place];
    outcomes_[place] = {picture.fate};
    if (request.visitor != nullptr) {
      (*request.visitor)(place, picture);
    } else if (request.recipe == nullptr) {
      outcomes_[place].picture = av::share(*picture.frame);
      return;
    } else if (twin != nullptr && twin->recipe == request.recipe) {
      request.recipe->copy(twin->slot, request.slot);
    } else {
      request.recipe->apply(*picture.frame, request.slot, call_);
    }
    ++call_.counters().frames_delivered;
  }

  void attempt(const GopInspection& gops, int gops_back) {
    const std::vector<FrameNumber> frames = unmet_frames();
    std::shared_ptr<Cursor> resumed;
    if (gops_back == 0) resumed = stream_.lease_cursor(frames.front(), gops);
    const PlannedStream planned{&gops.table(), resumed ? resumed->position() : std::nullopt,
                                [&](std::size_t gop) { return gops.trusts(gop); }};
    const int threads = threads_.count();
    std::vector<Step> steps = plan_steps(planned, frames, {gops_back});
    const bool one_thread_each = stream_.settings().motion;
    const bool split = one_thread_each || splits_well(steps, threads);
    if (!split && threads > 1 && steps.size() > 1) {
      steps = plan_steps(planned, frames, {gops_back, true});
    }
    const int workers = split ? std::min<int>(threads, std::ssize(steps)) : 1;
    std::vector<ByteHold> bytes = hold_steps(index_, steps, forecast_.continues, call_);
    checked_bytes_.clear();
    const std::vector<std::size_t> order = work_order(steps, workers, index_.input().is_slow());
    std::atomic<std::size_t> next = 0;
    run_on_threads(workers, call_, [&](int /*worker*/) {
      for (std::size_t turn = next++; turn < steps.size(); turn = next++) {
        const std::size_t place = order[turn];
        const Step& step = steps[place];
        std::shared_ptr<Cursor> cursor = place == 0 ? std::move(resumed) : nullptr;
        if (!cursor) cursor = stream_.lease_cursor(step.fills.front().frame, gops);
        ByteHold held = std::move(bytes[place]);
        RunOptions options =
            options_for(step, place + 1 == steps.size(), one_thread_each ? 1 : threads / workers);
        // A picture is lost only if a run that leaves nothing out loses it.
        options.prunes = gops_back == 0;
        options.bytes = &held;
        run_step(step, options, std::move(cursor));
      }
    });
  }

  [[nodiscard]] RunOptions options_for(const Step& step, bool last, int threads) const {
    const FrameNumber last_frame = step.fills.back().frame;
    RunOptions options{.threads = threads, .keep_from = index_.table().frame_count()};
    options.may_go_on = last && !foreseen_;
    if (last && forecast_.continues) {
      options.ending = forecast_.streams ? Ending::Stream : Ending::StayInGop;
      options.keep_from = last_frame;
    } else if (step.cost() <= kTooShortForThreads) {
      options.threads = 1;
    }
    if (forecast_.goes_back) options.keep_from = last_frame - stream_.room_in_frames();
    options.keep_from = std::min(options.keep_from, forecast_.returns_to);
    return options;
  }

  void run_step(const Step& step, const RunOptions& options, std::shared_ptr<Cursor> cursor) {
    const auto sink = [&](FrameNumber frame, Picture& picture) {
      const Request* twin = nullptr;
      for (const Fill& fill : step.fills_of(frame)) {
        meet(unmet_[fill.want], picture, twin);
        twin = &requests_[unmet_[fill.want]];
        call_.check();
      }
      if (forecast_.goes_back || frame >= forecast_.returns_to) {
        stream_.keep(frame, std::move(picture));
      }
    };
    const RunResult result = cursor->run(step, options, sink, call_);
    // Its caller knows that it will not go on from here, so another stream may have the decoder.
    if (foreseen_ && !forecast_.continues) cursor->retire();
    stream_.give_back(std::move(cursor));
    if (result == RunResult::FalseGop) found_false_gop_ = true;
    if (result == RunResult::Troubled) troubled_ = true;
  }

  OpenStream& stream_;
  const StreamIndex& index_;
  std::span<const Request> requests_;
  ThreadLease threads_;
  Call& call_;
  Forecast forecast_;
  /// The caller gave the forecast.
  bool foreseen_ = false;
  std::vector<Outcome> outcomes_;
  /// The places of the requests that have not been met, in the order of their frames.
  std::vector<std::size_t> unmet_;
  /// The bytes that were read to check the GOPs, which the plan will need too.
  std::vector<ByteHold> checked_bytes_;
  std::atomic<bool> troubled_ = false;
  std::atomic<bool> found_false_gop_ = false;
};

}  // namespace

std::vector<Outcome> fetch(OpenStream& stream, std::span<const Request> requests, int threads,
                           Call& call, const std::optional<Forecast>& forecast) {
  if (requests.empty()) return {};
  return Fetch(stream, requests, threads, call).run(forecast);
}

Outcome fetch_picture(OpenStream& stream, FrameNumber frame, int threads, Call& call) {
  const Request request{frame};
  return std::move(fetch(stream, {&request, 1}, threads, call).front());
}

}  // namespace surereel::detail
