#include "api/video_view.h"

#include <fmt/core.h>

#include "api/results.h"
#include "api/setup.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

av::PictureFormat format_for(const StreamIndex& index, const PictureOptions& picture, Call& call) {
  av::PictureFormat format = index.video().first_format;
  if (picture.pixels == Pixels::Yuv && format.pixel_format < 0) {
    format.pixel_format = index.open_demuxer(av::Probing::Always, call)->stream().codecpar->format;
  }
  return format;
}

}  // namespace

VideoView::VideoView(std::shared_ptr<const StreamIndex> index, const Options& options,
                     const DecoderSettings& settings, std::shared_ptr<const DecoderPool> pool,
                     Call& call, std::shared_ptr<const Shelf<Picture>> pictures)
    : options_(options),
      stream_(std::move(index), settings, pool ? std::move(pool) : make_pool(options.num_threads),
              options.cache_bytes, std::move(pictures)),
      warnings_(options),
      format_(format_for(*stream_.index(), options.picture, call)),
      recipe_(options.picture, format_, options.pixel_limit, call.source()) {}

void VideoView::ask(std::span<const FrameNumber> numbers, const Recipe& recipe,
                    const std::vector<Tensor>& parts, std::vector<Request>& requests) {
  for (std::int64_t row = 0; row < std::ssize(numbers); ++row) {
    requests.push_back({numbers[row], &recipe, slot_in(parts, row, recipe.options())});
  }
}

Frames VideoView::report(std::span<const FrameNumber> numbers, std::span<const Outcome> outcomes,
                         Call& call) {
  Frames frames;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const FrameNumber number = numbers[row];
    const Outcome& outcome = outcomes[row];
    if (outcome.fate == Fate::Lost) {
      throw DamageError(call.source(), fmt::format("frame {} is lost: its data gives no picture; "
                                                   "the other frames keep their numbers",
                                                   number));
    }
    warnings_.review(number, outcome.fate == Fate::Damaged, call);
    frames.index.push_back(number);
    frames.damaged.push_back(outcome.fate == Fate::Damaged);
    frames.pts.push_back(index().table().times[number]);
    frames.duration.push_back(index().table().duration_of(number));
  }
  return frames;
}

Frame VideoView::frame(FrameNumber number, Call& call) {
  const Outcome outcome = fetch_picture(stream_, number, options_.num_threads, call);
  const Frames facts = report({&number, 1}, {&outcome, 1}, call);
  Frame frame = make_frame(*outcome.picture, recipe_, options_, call);
  frame.index = number;
  frame.pts = facts.pts.front();
  frame.duration = facts.duration.front();
  frame.damaged = facts.damaged.front();
  return frame;
}

Frames VideoView::frames(std::span<const FrameNumber> numbers, const Tensor& out, Call& call) {
  std::vector<Tensor> parts =
      make_batch(recipe_, std::ssize(numbers), out, options_, call.source());
  std::vector<Request> requests;
  ask(numbers, recipe_, parts, requests);
  Frames frames = report(numbers, fetch(stream_, requests, options_.num_threads, call), call);
  set_pixels(frames, std::move(parts), options_);
  return frames;
}

Info VideoView::info(Call& call) const {
  if (const std::shared_ptr<Info> known = info_.find(0)) return *known;
  index().input().bytes->check_unchanged(call);
  Info info = describe_indexed(index(), *index().open_demuxer(av::Probing::Always, call));
  info_.put(0, std::make_shared<Info>(info),
            sizeof info + info.streams.size() * sizeof(StreamInfo));
  return info;
}

}  // namespace surereel::detail
