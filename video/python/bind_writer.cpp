#include <pybind11/stl.h>

#include "av/ffmpeg.h"
#include "python/arguments.h"
#include "python/bindings.h"
#include "python/errors.h"
#include "surereel/writer.h"
#include "write/write_checks.h"

namespace surereel::python {
namespace {

using CodecAndOptions = std::pair<std::string, py::object>;

/// What is not given keeps its default.
WriterOptions writer_options_from(const py::dict& given) {
  WriterOptions options{.on_warning = warn_in_python};
  const auto read = [&](const char* name, auto& field, auto from) {
    if (given.contains(name) && !given[name].is_none()) field = from(given[name], name);
  };
  const auto encoding_from = [](py::handle value, std::string_view name) {
    const auto [codec, settings] = value.cast<CodecAndOptions>();
    return Encoding{codec, ffmpeg_options_from(settings, name)};
  };
  read("fps", options.fps, [](py::handle value, std::string_view name) {
    const double fps = number_from(value, name);
    detail::validate_fps(fps);
    return fps;
  });
  read("options", options.video, encoding_from);
  read("audio_fps", options.sample_rate, int_from);
  read("audio_options", options.audio, encoding_from);
  read("num_threads", options.num_threads, int_from);
  read("timeout", options.timeout,
       [](py::handle value, std::string_view name) { return Seconds(number_from(value, name)); });
  read("layout", options.layout, [](py::handle value, std::string_view name) {
    return enum_from<Layout>(value, name, {"CHW", "HWC", "CTHW"});
  });
  read("lossless", options.lossless, flag_from);
  read("keep_partial", options.keep_partial, flag_from);
  read("audio", options.carry_audio, flag_from);
  if (given.contains("like")) {
    std::tie(options.like, options.like_options) = given["like"].cast<std::pair<Source, Options>>();
  }
  return options;
}

}  // namespace

void bind_writer(py::module_& module) {
  py::class_<WriterOptions, Holder<WriterOptions>>(module, "WriterOptions", py::module_local())
      .def(py::init(&writer_options_from));
  module.def("bits_of_pixel_format", [](const std::string& name) {
    const AVPixFmtDescriptor* pixels = av_pix_fmt_desc_get(av_get_pix_fmt(name.c_str()));
    return pixels != nullptr ? pixels->comp[0].depth : 0;
  });
  module.def("write_audio",
             [](const std::string& path, const Tensor& samples, const WriterOptions& options) {
               without_gil([&] { write_audio(path, samples, options, interruptible()); });
             });
  py::class_<VideoWriter, Holder<VideoWriter>>(module, "VideoWriter", py::module_local())
      .def(py::init([](const std::string& path, const WriterOptions& options, py::handle channels) {
        const int count = unless_none(int_from, channels, "audio_channels").value_or(0);
        return without_gil([&] { return new VideoWriter(path, options, count, interruptible()); });
      }))
      .def("write",
           [](VideoWriter& writer, const Tensor& pictures) {
             without_gil([&] { writer.write(pictures, interruptible()); });
           })
      .def("write_at",
           [](VideoWriter& writer, const Tensor& pictures, const std::vector<double>& pts) {
             without_gil([&] { writer.write(pictures, pts, interruptible()); });
           })
      .def("write_frames",
           [](VideoWriter& writer, const Tensor& pictures, const std::vector<double>& pts,
              const std::vector<double>& durations) {
             const Frames frames{.data = pictures, .pts = pts, .duration = durations};
             without_gil([&] { writer.write(frames, interruptible()); });
           })
      .def("write_audio",
           [](VideoWriter& writer, const Tensor& samples) {
             without_gil([&] { writer.write_audio(samples, interruptible()); });
           })
      .def("finish",
           [](VideoWriter& writer) { without_gil([&] { writer.finish(interruptible()); }); })
      .def("discard", &VideoWriter::discard, py::call_guard<WithoutGil>())
      .def_property_readonly("count", &VideoWriter::size);
}

}  // namespace surereel::python
