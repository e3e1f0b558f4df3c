#include "tools/copy/in_order.h"

#include <fmt/core.h>

#include "api/setup.h"
#include "base/file_warnings.h"
#include "fetch/fetch.h"
#include "surereel/error.h"

namespace surereel::detail {

void decode_in_order(const std::shared_ptr<const StreamIndex>& index,
                     std::span<const FrameNumber> frames, const DecoderSettings& settings,
                     const Options& options, const PictureSink& sink, Call& call) {
  FileWarnings warnings(options);
  std::size_t next = 0;
  const auto deliver = [&](const AVFrame* picture, Fate fate) {
    if (fate == Fate::Lost) {
      throw DamageError(call.source(), fmt::format("frame {} is lost, so a copy could not keep "
                                                   "the frames' numbers; cut around it",
                                                   frames[next]));
    }
    warnings.review(frames[next], fate == Fate::Damaged, call);
    sink(next++, *picture, fate == Fate::Damaged);
  };

  OpenStream stream(index, settings, make_pool(settings.threads), 0);
  const GopInspection gops = index->gops_for(frames, call);
  // What the plan did not give is asked of `fetch`, which has surer ways.
  const auto catch_up_to = [&](FrameNumber frame) {
    while (next < frames.size() && frames[next] < frame) {
      const Outcome outcome = fetch_picture(stream, frames[next], settings.threads, call);
      deliver(outcome.picture.get(), outcome.fate);
    }
  };
  const Cursor::Sink take = [&](FrameNumber frame, const Picture& picture) {
    catch_up_to(frame);
    if (next < frames.size() && frames[next] == frame) deliver(picture.frame.get(), picture.fate);
  };

  const PlannedStream planned{&gops.table(), std::nullopt,
                              [&](std::size_t gop) { return gops.trusts(gop); }};
  const FrameNumber end = gops.table().frame_count();
  Cursor cursor(index, gops, settings, stream.pool());
  for (const Step& step : plan_steps(planned, frames, {.join_adjacent = true})) {
    cursor.run(step, {.threads = settings.threads, .keep_from = end}, take, call);
  }
  catch_up_to(end);
  index->input().bytes->check_unchanged(call);
}

}  // namespace surereel::detail
