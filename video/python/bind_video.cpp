#include <pybind11/stl.h>

#include "python/arguments.h"
#include "python/bindings.h"
#include "python/results.h"
#include "surereel/video.h"

namespace surereel::python {
namespace {

py::object frame_of(const Video& video, py::handle index) {
  const std::int64_t number = integer_from(index, "an index");
  Frame frame = without_gil([&] { return video.frame(number, interruptible()); });
  return pixels_of(std::move(frame.data), std::move(frame.planes));
}

std::vector<std::int64_t> indices_from(const py::list& indices) {
  std::vector<std::int64_t> numbers;
  for (const py::handle index : indices) numbers.push_back(integer_from(index, "an index"));
  return numbers;
}

py::tuple motion_of(const Video& video, const py::list& indices) {
  const std::vector<std::int64_t> numbers = indices_from(indices);
  Motion motion = without_gil([&] { return video.motion(numbers, interruptible()); });
  return py::make_tuple(motion.kind, std::move(motion.vectors));
}

py::tuple frames_of(const Video& video, const py::list& indices, const Tensor* out) {
  const std::vector<std::int64_t> numbers = indices_from(indices);
  return fields_of(without_gil(
      [&] { return video.frames(numbers, out != nullptr ? *out : Tensor(), interruptible()); }));
}

py::object indices_at(const Video& video, const py::list& times, py::handle match,
                      py::handle within) {
  std::vector<double> seconds;
  for (const py::handle time : times) seconds.push_back(number_from(time, "a time"));
  const TimeOptions options{enum_from<Match>(match, "match", {"shown", "nearest"}),
                            unless_none(number_from, within, "within")};
  return array_of(video.indices_at(seconds, options));
}

py::tuple sample_of(const Video& video, py::handle count, py::handle fps, py::handle start,
                    py::handle stop, py::handle tolerance, py::handle min_count,
                    py::handle count_multiple) {
  const SampleOptions options{.count = unless_none(integer_from, count, "count"),
                              .fps = unless_none(number_from, fps, "fps"),
                              .start = unless_none(number_from, start, "start"),
                              .stop = unless_none(number_from, stop, "stop"),
                              .tolerance = number_from(tolerance, "tolerance"),
                              .min_count = integer_from(min_count, "min_count"),
                              .count_multiple = integer_from(count_multiple, "count_multiple")};
  return fields_of(without_gil([&] { return video.sample(options, interruptible()); }));
}

}  // namespace

void bind_video(py::module_& module) {
  module.def("info", [](const Source& source, const Options& options) {
    return fields_of(without_gil([&] { return info(source, options, interruptible()); }));
  });
  py::class_<Video, Holder<Video>>(module, "Video", py::module_local())
      .def(py::init([](const Source& source, const Options& options, std::string_view saved_index) {
        const WithoutGil dropped;
        if (saved_index.empty()) return Video(source, options, interruptible());
        return Video::restore(source, saved_index, options, interruptible());
      }))
      .def("saved_index",
           [](const Video& video) {
             return py::bytes(without_gil([&] { return video.saved_index(); }));
           })
      .def("with_options",
           [](const Video& video, const Options& options) {
             return without_gil([&] { return video.with_options(options, interruptible()); });
           })
      .def("size", &Video::size)
      .def("frame", &frame_of)
      .def("frames", &frames_of)
      .def("motion", &motion_of)
      .def("check_count", &Video::check_count)
      .def("indices_at", &indices_at)
      .def("sample", &sample_of)
      .def("pts", [](const Video& video) { return array_of(video.pts()); })
      .def("end_time", &Video::end_time)
      .def("keyframes",
           [](const Video& video) {
             return array_of(without_gil([&] { return video.keyframes(interruptible()); }));
           })
      .def("truncated", &Video::truncated)
      .def("picture_size",
           [](const Video& video) {
             return py::make_tuple(video.picture_size().height, video.picture_size().width);
           })
      .def("info",
           [](const Video& video) {
             return fields_of(without_gil([&] { return video.info(interruptible()); }));
           })
      .def("stats", [](const Video& video) { return fields_of(video.stats()); })
      .def("close", &Video::close, py::call_guard<WithoutGil>());
}

}  // namespace surereel::python
