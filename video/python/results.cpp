#include "python/results.h"

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <algorithm>

namespace surereel::python {
namespace {

using py::literals::operator""_a;

template <class T>
py::object copied_to_array(const std::vector<T>& values) {
  py::array_t<T> array(std::ssize(values));
  std::copy(values.begin(), values.end(), array.mutable_data());
  return array;
}

}  // namespace

py::object pixels_of(Tensor data, std::vector<Tensor> planes) {
  if (planes.empty()) return py::cast(std::move(data));
  return py::tuple(py::cast(std::move(planes)));
}

py::object array_of(const std::vector<double>& values) { return copied_to_array(values); }
py::object array_of(const std::vector<std::int64_t>& values) { return copied_to_array(values); }
py::object array_of(const std::vector<bool>& values) { return copied_to_array(values); }

py::tuple fields_of(Frames frames) {
  return py::make_tuple(pixels_of(std::move(frames.data), std::move(frames.planes)),
                        array_of(frames.pts), array_of(frames.duration), array_of(frames.index),
                        array_of(frames.damaged));
}

py::list fields_of(const std::vector<StreamInfo>& streams) {
  py::list list;
  for (const StreamInfo& stream : streams) {
    list.append(py::dict(
        "index"_a = stream.index, "type"_a = stream.type, "codec"_a = stream.codec,
        "time_base"_a = py::make_tuple(stream.time_base.numerator, stream.time_base.denominator),
        "start"_a = stream.start, "duration"_a = stream.duration, "fps"_a = stream.fps,
        "sample_rate"_a = stream.sample_rate, "channels"_a = stream.channels,
        "bit_rate"_a = stream.bit_rate, "best"_a = stream.best,
        "sample_format"_a = stream.sample_format));
  }
  return list;
}

py::dict fields_of(const Info& info) {
  return py::dict("height"_a = info.height, "width"_a = info.width, "fps"_a = info.fps,
                  "duration"_a = info.duration, "num_frames"_a = info.num_frames,
                  "codec"_a = info.codec, "pixel_format"_a = info.pixel_format,
                  "bit_depth"_a = info.bit_depth, "color_space"_a = info.color_space,
                  "color_range"_a = info.color_range, "color_primaries"_a = info.color_primaries,
                  "color_transfer"_a = info.color_transfer, "rotation"_a = info.rotation,
                  "mirrored"_a = info.mirrored, "pixel_aspect"_a = info.pixel_aspect,
                  "pts_repaired"_a = info.pts_repaired, "stream_index"_a = info.stream_index,
                  "streams"_a = fields_of(info.streams), "interlaced"_a = info.interlaced);
}

py::dict fields_of(const Stats& stats) {
  return py::dict("packets_read"_a = stats.packets_read, "frames_decoded"_a = stats.frames_decoded,
                  "frames_skipped"_a = stats.frames_skipped,
                  "frames_delivered"_a = stats.frames_delivered, "seeks"_a = stats.seeks,
                  "bytes_read"_a = stats.bytes_read, "convert_seconds"_a = stats.convert_seconds);
}

}  // namespace surereel::python
