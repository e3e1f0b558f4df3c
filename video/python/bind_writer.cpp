#include <pybind11/stl.h>

#include "python/arguments.h"
#include "python/bindings.h"
#include "python/errors.h"
#include "surereel/writer.h"
#include "write/write_checks.h"

namespace surereel::python {
namespace {

using CodecAndOptions = std::pair<std::string, py::object>;

WriterOptions writer_options_from(py::handle fps, const CodecAndOptions& video,
                                  py::handle sample_rate, const CodecAndOptions& audio,
                                  py::handle num_threads, py::handle timeout) {
  return {.fps = number_from(fps, "fps"),
          .video = {video.first, ffmpeg_options_from(video.second, "options")},
          .sample_rate = unless_none(int_from, sample_rate, "audio_fps"),
          .audio = {audio.first, ffmpeg_options_from(audio.second, "audio_options")},
          .num_threads = int_from(num_threads, "num_threads"),
          .timeout = std::optional<Seconds>(unless_none(number_from, timeout, "timeout")),
          .on_warning = warn_in_python};
}

}  // namespace

void bind_writer(py::module_& module) {
  py::class_<WriterOptions>(module, "WriterOptions", py::module_local())
      .def(py::init(&writer_options_from))
      .def("check", [](const WriterOptions& options, const std::string& path, py::handle channels) {
        const int count = int_from(channels, "audio_channels");
        without_gil([&] { detail::check_writable(path, count, options); });
      });
  module.def("write_audio",
             [](const std::string& path, const Tensor& samples, const WriterOptions& options) {
               without_gil([&] { write_audio(path, samples, options, interruptible()); });
             });
  py::class_<VideoWriter, Holder<VideoWriter>>(module, "VideoWriter", py::module_local())
      .def(py::init([](const std::string& path, int height, int width, const WriterOptions& options,
                       int channels) {
        return without_gil([&] {
          return new VideoWriter(path, {height, width}, options, channels, interruptible());
        });
      }))
      .def("write",
           [](VideoWriter& writer, const Tensor& pictures) {
             without_gil([&] { writer.write(pictures, interruptible()); });
           })
      .def("write_audio",
           [](VideoWriter& writer, const Tensor& samples) {
             without_gil([&] { writer.write_audio(samples, interruptible()); });
           })
      .def("finish",
           [](VideoWriter& writer) { without_gil([&] { writer.finish(interruptible()); }); })
      .def("close", &VideoWriter::close, py::call_guard<WithoutGil>());
}

}  // namespace surereel::python
