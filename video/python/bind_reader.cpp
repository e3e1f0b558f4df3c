#include "python/arguments.h"
#include "python/bindings.h"
#include "python/results.h"
#include "surereel/video_reader.h"

namespace surereel::python {
namespace {

/// (pixels, pts, damaged), or None at the end.
py::object next_frame(VideoReader& reader) {
  std::optional<Frame> frame = without_gil([&] { return reader.next(interruptible()); });
  if (!frame) return py::none();
  return py::make_tuple(pixels_of(std::move(frame->data), std::move(frame->planes)), frame->pts,
                        frame->damaged);
}

py::object next_frames(VideoReader& reader, py::handle size, py::handle stride, py::handle fps) {
  const BatchOptions options{integer_from(size, "size"), integer_from(stride, "stride"),
                             unless_none(number_from, fps, "fps")};
  auto frames = without_gil([&] { return reader.next_batch(options, interruptible()); });
  if (!frames) return py::none();
  return fields_of(std::move(*frames));
}

}  // namespace

void bind_reader(py::module_& module) {
  py::class_<VideoReader, Holder<VideoReader>>(module, "VideoReader", py::module_local())
      .def(py::init([](const Source& source, const Options& options) {
        return without_gil([&] { return new VideoReader(source, options, interruptible()); });
      }))
      .def("next", &next_frame)
      .def("next_batch", &next_frames)
      .def("seek",
           [](VideoReader& reader, double seconds, bool keyframe) {
             const WithoutGil dropped;
             reader.seek(seconds, keyframe ? SeekTo::Keyframe : SeekTo::Frame, interruptible());
           })
      .def("set_current_stream",
           [](VideoReader& reader, const std::string& stream) {
             without_gil([&] { reader.set_current_stream(stream, interruptible()); });
           })
      .def("streams", [](const VideoReader& reader) { return fields_of(reader.streams()); })
      .def("stream_index", &VideoReader::stream_index)
      .def("truncated", &VideoReader::truncated)
      .def("stats", [](const VideoReader& reader) { return fields_of(reader.stats()); })
      .def("close", &VideoReader::close, py::call_guard<WithoutGil>());
}

}  // namespace surereel::python
