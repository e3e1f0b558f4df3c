#include <fmt/core.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "api/video_view.h"
#include "av/picture_notes.h"
#include "base/limits.h"
#include "convert/motion_vectors.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

Tensor tensor_of_rows(const std::vector<MotionRow>& rows, Allocator allocator) {
  // The pool reuses a buffer only for the same size, and no two frames have that.
  if (!allocator) {
    allocator = [](std::size_t bytes) {
      return std::shared_ptr<void>(std::malloc(bytes), std::free);
    };
  }
  Tensor tensor =
      Tensor::empty(DType::Float32, {std::ssize(rows), std::tuple_size_v<MotionRow>}, allocator);
  if (!rows.empty()) std::memcpy(tensor.data(), rows.data(), tensor.byte_count());
  return tensor;
}

}  // namespace

Motion VideoView::motion(std::span<const FrameNumber> numbers, Call& call) {
  const VideoParameters& video = index().video();
  if (!video.traits->has(av::kExportsMotion)) {
    throw UnsupportedError(
        call.source(),
        fmt::format("it is {}, whose motion vectors FFmpeg does not export; it does those of H.264 "
                    "and of MPEG-1, 2 and 4",
                    avcodec_get_name(video.codec->codec_id)));
  }
  Motion motion{std::vector<char>(numbers.size()), std::vector<Tensor>(numbers.size())};
  std::atomic<std::size_t> bytes = 0;
  const PictureVisitor read = [&](std::size_t place, const Picture& picture) {
    const AVFrame& frame = *picture.frame;
    if (picture.ticket.presentation.field_coded || av::notes_of(frame).woven) {
      throw UnsupportedError(call.source(),
                             fmt::format("frame {} is interlaced, and FFmpeg does not say which of "
                                         "its motion vectors are a field's",
                                         numbers[place]));
    }
    // A damaged picture's may be guesses, which vary with the decoder's past.
    std::vector<MotionRow> rows;
    if (picture.fate == Fate::Intact) {
      rows = motion_rows(frame, *video.traits, format_, options_.picture.rotate);
    }
    check_byte_limit(call.source(), static_cast<double>(bytes += rows.size() * sizeof(MotionRow)),
                     options_.byte_limit);
    motion.kind[place] = picture_kind(frame);
    motion.vectors[place] = tensor_of_rows(rows, options_.allocator);
  };
  std::vector<Request> requests;
  for (const FrameNumber number : numbers) requests.push_back({.frame = number, .visitor = &read});
  static_cast<void>(
      report(numbers, fetch(motion_stream_, requests, options_.num_threads, call), call));
  return motion;
}

}  // namespace surereel::detail
