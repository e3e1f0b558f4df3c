#include "api/video_view.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace surereel::detail {
namespace {

av::PictureFormat format_for(const StreamIndex& index, const PictureOptions& picture, Call& call) {
  av::PictureFormat format = index.first_format();
  if (picture.pixels == Pixels::Yuv && format.pixel_format < 0) {
    format.pixel_format = index.open_demuxer(av::Probing::Always, call)->stream().codecpar->format;
  }
  return format;
}

}  // namespace

VideoView::VideoView(std::shared_ptr<const StreamIndex> index, const Options& options,
                     const DecoderSettings& settings, Call& call)
    : index_(std::move(index)),
      warnings_(options),
      delivery_(options, format_for(*index_, options.picture, call), call.source()),
      fetcher_(index_, settings, options.cache_bytes) {}

Frame VideoView::frame(FrameNumber number, Call& call) {
  Frame frame;
  const auto sink = [&](std::size_t /*place*/, const Picture& picture) {
    warnings_.review(number, picture.damaged, av::hdr_name(*picture.frame), call);
    frame = delivery_.single(picture, call);
  };
  fetcher_.fetch({&number, 1}, sink, call);
  frame.index = number;
  frame.pts = index_->table().times[number];
  frame.duration = index_->table().duration_of(number);
  return frame;
}

Frames VideoView::frames(const std::vector<FrameNumber>& numbers, const Tensor& out, Call& call) {
  std::vector<Tensor> batch = delivery_.batch(std::ssize(numbers), out, call.source());
  // The rows of the result, grouped by the frame that they show.
  std::vector<std::int64_t> rows(numbers.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, {}, [&](std::int64_t row) { return numbers[row]; });
  std::vector<FrameNumber> distinct;
  std::vector<std::size_t> group_starts;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!distinct.empty() && distinct.back() == numbers[rows[i]]) continue;
    distinct.push_back(numbers[rows[i]]);
    group_starts.push_back(i);
  }
  group_starts.push_back(rows.size());

  std::vector<std::uint8_t> damaged(numbers.size());
  const auto sink = [&](std::size_t place, const Picture& picture) {
    const std::span group(rows.data() + group_starts[place], rows.data() + group_starts[place + 1]);
    warnings_.review(distinct[place], picture.damaged, av::hdr_name(*picture.frame), call);
    delivery_.write(picture, batch, group, call);
    for (const std::int64_t row : group) damaged[row] = picture.damaged ? 1 : 0;
  };
  fetcher_.fetch(distinct, sink, call);

  Frames result;
  delivery_.place(std::move(batch), result);
  result.index.assign(numbers.begin(), numbers.end());
  result.damaged.assign(damaged.begin(), damaged.end());
  for (const FrameNumber number : numbers) {
    result.pts.push_back(index_->table().times[number]);
    result.duration.push_back(index_->table().duration_of(number));
  }
  return result;
}

Info VideoView::info(Call& call) const {
  if (const auto known = std::static_pointer_cast<Info>(info_.find(0))) return *known;
  index_->input().bytes->check_unchanged(call);
  const auto demuxer = index_->open_demuxer(av::Probing::Always, call);
  Info info = av::describe_video(demuxer->container(), demuxer->stream());
  const FrameTable& table = index_->table();
  info.height = index_->first_format().upright_size().height;
  info.width = index_->first_format().upright_size().width;
  info.num_frames = table.frame_count();
  info.duration = table.end_time - table.times.front();
  info.pts_repaired = table.times_repaired;
  // The header's rate is exact where times were rounded, but may also be plain wrong.
  const double measured = table.frame_count() / *info.duration;
  if (!info.fps || std::abs(*info.fps - measured) > 0.01 * measured) info.fps = measured;
  info_.put(0, std::make_shared<Info>(info),
            sizeof info + info.streams.size() * sizeof(StreamInfo));
  return info;
}

}  // namespace surereel::detail
