#include "fetch/fetch.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>

#include "fetch/fetch_ahead.h"
#include "os/threads.h"

namespace surereel::detail {
namespace {

/// How many GOPs each attempt steps back. The last decodes from the start.
constexpr std::array<int, 5> kLadder{0, 1, 2, 4, INT32_MAX};
/// Starting a decoder's threads costs more than they save on so few packets.
constexpr std::int64_t kTooShortForThreads = 4;
/// These are all in memory at once, since GOPs are checked before any is decoded.
constexpr std::int64_t kMostBytesToCheck = std::int64_t{32} << 20;

/// One stream's share of a fetch.
struct Part {
  Part(OpenStream& asked, Call& whole)
      : stream(&asked), call(whole, asked.owner().name, asked.owner().counters) {}

  OpenStream* stream;
  Call call;
  std::optional<GopInspection> gops;
  /// The places of its requests that have not been met, in the order of their frames.
  std::vector<std::size_t> unmet;
  Forecast forecast;
  /// The cursor from whose position the plan was made.
  std::shared_ptr<Cursor> resumed;
  /// The bytes that were read to check its GOPs, which the plan will need too.
  std::vector<ByteHold> checked;
  std::atomic<bool> troubled = false;
};

class Fetch {
 public:
  Fetch(std::span<const Request> requests, int threads, Call& call,
        const std::optional<Forecast>& forecast)
      : requests_(requests),
        forecast_(forecast),
        threads_(threads),
        call_(call),
        outcomes_(requests.size()) {
    std::map<OpenStream*, Part*> known;
    for (std::size_t place = 0; place < requests.size(); ++place) {
      Part*& part = known[requests[place].stream];
      if (part == nullptr) {
        part = parts_.emplace_back(std::make_unique<Part>(*requests[place].stream, call)).get();
      }
      part->unmet.push_back(place);
    }
  }

  std::vector<Outcome> run() {
    for (const auto& part : parts_) prepare(*part);
    for (std::size_t rung = 0; rung < kLadder.size() && forget_settled(rung);) {
      found_false_gop_ = false;
      attempt(kLadder.at(rung));
      if (!found_false_gop_) ++rung;
    }
    // Again, in case one was written to while it was being read.
    for (const auto& part : parts_) check_unchanged(*part);
    return std::move(outcomes_);
  }

 private:
  static void check_unchanged(Part& part) {
    part.stream->index()->input().bytes->check_unchanged(part.call);
  }

  void prepare(Part& part) {
    check_unchanged(part);
    std::ranges::sort(part.unmet, {}, [&](std::size_t place) { return requests_[place].frame; });
    std::vector<FrameNumber> frames;
    for (const std::size_t place : part.unmet) {
      const FrameNumber frame = requests_[place].frame;
      if (frames.empty() || frames.back() != frame) frames.push_back(frame);
    }
    const StreamIndex& index = *part.stream->index();
    const auto is_known = [gops = index.gops()](FrameNumber frame) {
      return gops.order_is_known(gops.table().gop_of(frame));
    };
    if (index.input().is_slow() && !std::ranges::all_of(frames, is_known)) {
      part.checked = fetch_ahead(index, frames, kMostBytesToCheck, part.call);
    }
    part.gops.emplace(index.gops_for(frames, part.call));
    part.forecast = forecast_ ? *forecast_ : part.stream->observe(frames);
    for (const std::size_t place : part.unmet) {
      if (const auto kept = part.stream->kept(requests_[place].frame))
        meet(place, *kept, part.call);
      part.call.check();
    }
  }

  /// Returns whether any request is left.
  bool forget_settled(std::size_t rung) {
    bool any = false;
    for (const auto& part : parts_) {
      const FrameTable& table = part->gops->table();
      // Errors explain a loss, once the GOP before has had its chance to stand in for a key.
      const bool explained = part->troubled.exchange(false) && rung > 1 && !found_false_gop_;
      std::erase_if(part->unmet, [&](std::size_t place) {
        const std::uint32_t digest = table.digest_of(requests_[place].frame);
        return outcomes_[place].fate != Fate::Lost || digest == kLostDigest ||
               (explained && digest == kNoDigest);
      });
      any = any || !part->unmet.empty();
    }
    return any;
  }

  /// `twin` is a request that has just been met with the same picture.
  void meet(std::size_t place, const Picture& picture, Call& call, const Request* twin = nullptr) {
    const Request& request = requests_[place];
    outcomes_[place] = {picture.fate};
    if (request.recipe == nullptr) {
      outcomes_[place].picture = av::share(*picture.frame);
      return;
    }
    if (twin != nullptr && twin->recipe == request.recipe) {
      request.recipe->copy(twin->slot, request.slot);
    } else {
      request.recipe->apply(*picture.frame, request.slot, call);
    }
    ++call.counters().frames_delivered;
  }

  void attempt(int gops_back) {
    std::vector<PlannedStream> streams;
    std::vector<Want> wants;
    asked_.clear();
    // A picture is lost only if a run that leaves nothing out loses it.
    prunes_ = gops_back == 0;
    for (const auto& part : parts_) {
      const GopInspection& gops = *part->gops;
      for (const std::size_t place : part->unmet) {
        wants.push_back({streams.size(), requests_[place].frame});
        asked_.push_back(place);
      }
      if (gops_back == 0 && !part->unmet.empty()) {
        part->resumed = part->stream->lease_cursor(requests_[part->unmet.front()].frame, gops);
      }
      streams.push_back({&gops.table(), part->resumed ? part->resumed->position() : std::nullopt,
                         [&gops](std::size_t gop) { return gops.trusts(gop); }});
    }
    const int threads = threads_.count();
    std::vector<Step> steps = plan_steps(streams, wants, {gops_back});
    const bool split = splits_well(steps, threads);
    if (!split && threads > 1 && steps.size() > 1)
      steps = plan_steps(streams, wants, {gops_back, true});
    const int workers = split ? std::min<int>(threads, std::ssize(steps)) : 1;
    std::vector<ByteHold> bytes = hold_bytes(steps);
    std::atomic<std::size_t> next = 0;
    run_on_threads(workers, call_, [&](int /*worker*/) {
      for (std::size_t place = next++; place < steps.size(); place = next++) {
        const auto is_edge = [&](std::size_t beside) {
          return beside >= steps.size() || steps[beside].stream != steps[place].stream;
        };
        run_step(steps[place], std::move(bytes[place]), is_edge(place - 1), is_edge(place + 1),
                 threads / workers);
      }
    });
  }

  std::vector<ByteHold> hold_bytes(std::span<const Step> steps) {
    std::vector<ByteHold> holds;
    for (auto first = steps.begin(); first != steps.end();) {
      Part& part = *parts_[first->stream];
      const auto last =
          std::ranges::upper_bound(first, steps.end(), first->stream, {}, &Step::stream);
      std::ranges::move(
          hold_steps(*part.stream->index(), {first, last}, part.forecast.continues, part.call),
          std::back_inserter(holds));
      part.checked.clear();
      first = last;
    }
    return holds;
  }

  /// `first` and `last` are among the steps of its stream.
  void run_step(const Step& step, ByteHold bytes, bool first, bool last, int threads) {
    Part& part = *parts_[step.stream];
    OpenStream& stream = *part.stream;
    const FrameNumber last_frame = step.fills.back().frame;
    RunOptions options{.threads = threads, .keep_from = stream.index()->table().frame_count()};
    options.prunes = prunes_;
    options.may_go_on = last && !forecast_;
    options.bytes = &bytes;
    if (last && part.forecast.continues) {
      options.ending = part.forecast.streams ? Ending::Stream : Ending::StayInGop;
      options.keep_from = last_frame;
    } else if (step.cost() <= kTooShortForThreads) {
      options.threads = 1;
    }
    if (part.forecast.goes_back) options.keep_from = last_frame - stream.room_in_frames();
    options.keep_from = std::min(options.keep_from, part.forecast.returns_to);
    const auto sink = [&](FrameNumber frame, Picture& picture) {
      const Request* twin = nullptr;
      for (const Fill& fill : step.fills_of(frame)) {
        meet(asked_[fill.want], picture, part.call, twin);
        twin = &requests_[asked_[fill.want]];
        part.call.check();
      }
      if (part.forecast.goes_back || frame >= part.forecast.returns_to)
        stream.keep(frame, std::move(picture));
    };
    std::shared_ptr<Cursor> cursor = first ? std::move(part.resumed) : nullptr;
    if (!cursor) cursor = stream.lease_cursor(step.fills.front().frame, *part.gops);
    const RunResult result = cursor->run(step, options, sink, part.call);
    // Its caller knows that it will not go on from here, so another stream may have the decoder.
    if (forecast_ && !forecast_->continues) cursor->retire();
    stream.give_back(std::move(cursor));
    if (result == RunResult::FalseGop) found_false_gop_ = true;
    if (result == RunResult::Troubled) part.troubled = true;
  }

  std::span<const Request> requests_;
  std::optional<Forecast> forecast_;
  ThreadLease threads_;
  Call& call_;
  std::vector<std::unique_ptr<Part>> parts_;
  std::vector<Outcome> outcomes_;
  /// The place of the request for each want of the present plan.
  std::vector<std::size_t> asked_;
  bool prunes_ = true;
  std::atomic<bool> found_false_gop_ = false;
};

}  // namespace

std::vector<Outcome> fetch(std::span<const Request> requests, int threads, Call& call,
                           const std::optional<Forecast>& forecast) {
  return Fetch(requests, threads, call, forecast).run();
}

}  // namespace surereel::detail
