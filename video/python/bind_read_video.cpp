#include <pybind11/stl.h>

#include "python/arguments.h"
#include "python/bindings.h"
#include "python/results.h"
#include "surereel/read_video.h"

namespace surereel::python {
namespace {

/// A float, or a numerator and a denominator.
Moment moment_from(py::handle value, std::string_view name) {
  if (!py::isinstance<py::tuple>(value)) return number_from(value, name);
  const auto [numerator, denominator] = value.cast<std::pair<std::int64_t, std::int64_t>>();
  return Fraction{numerator, denominator};
}

py::tuple audio_of(const Source& source, const Options& options, py::handle start, py::handle stop,
                   py::handle sample_rate, py::handle channels, py::handle exact,
                   bool ffmpegs_mix) {
  const AudioRequest request{unless_none(number_from, start, "start"),
                             unless_none(number_from, stop, "stop"),
                             unless_none(int_from, sample_rate, "sample_rate"),
                             unless_none(int_from, channels, "channels"),
                             flag_from(exact, "exact"),
                             ffmpegs_mix ? Mixing::Ffmpeg : Mixing::Level};
  Audio audio = without_gil([&] { return read_audio(source, request, options, interruptible()); });
  return py::make_tuple(std::move(audio.data), audio.sample_rate, audio.pts);
}

/// (pixels, fps, samples, sample rate), with None for what is empty.
py::tuple recording_of(const Source& source, const Options& options, py::handle start,
                       py::handle end, bool in_ticks, py::handle align_audio) {
  const TimeRange range{moment_from(start, "start_pts"), unless_none(moment_from, end, "end_pts"),
                        in_ticks ? TimeUnit::Tick : TimeUnit::Second,
                        flag_from(align_audio, "align_audio")};
  auto [video, audio, fps] =
      without_gil([&] { return read_video(source, range, options, interruptible()); });
  return py::make_tuple(
      video.size() > 0 ? pixels_of(std::move(video.data), std::move(video.planes)) : py::none(),
      fps, audio.data.element_count() > 0 ? py::cast(std::move(audio.data)) : py::none(),
      audio.sample_rate);
}

py::tuple timestamps_of(const Source& source, const Options& options) {
  const Timestamps stamps =
      without_gil([&] { return read_video_timestamps(source, options, interruptible()); });
  return py::make_tuple(stamps.ticks, stamps.time_base.numerator, stamps.time_base.denominator,
                        stamps.fps);
}

}  // namespace

void bind_read_video(py::module_& module) {
  module.def("container_info", [](const Source& source, const Options& options) {
    const ContainerInfo file =
        without_gil([&] { return container_info(source, options, interruptible()); });
    return py::make_tuple(fields_of(file.streams), file.duration, file.bit_rate);
  });
  module.def("read_audio", &audio_of);
  module.def("read_video", &recording_of);
  module.def("read_video_timestamps", &timestamps_of);
}

}  // namespace surereel::python
