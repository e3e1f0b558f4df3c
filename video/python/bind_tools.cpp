#include <pybind11/stl.h>

#include "cli/commands.h"
#include "python/arguments.h"
#include "python/bindings.h"
#include "python/errors.h"
#include "python/results.h"
#include "python/rows.h"
#include "surereel/audit.h"
#include "surereel/prepare.h"
#include "tools/copy/prepare.h"
#include "tools/video_files.h"

namespace surereel::python {
namespace {

CopyOptions copy_options_from(const py::dict& given) {
  const auto optional = [&](auto read, const char* name) {
    return unless_none(read, given[name], name);
  };
  const auto [codec, options] = given["video"].cast<std::pair<std::string, py::object>>();
  return {.size = optional(extent_from, "size").value_or(Extent()),
          .crf = optional(number_from, "crf"),
          .gop = optional(int_from, "gop"),
          .fps = optional(number_from, "fps"),
          .tone_map = optional(flag_from, "tone_map"),
          .audio = flag_from(given["audio"], "audio"),
          .sample_rate = optional(int_from, "sample_rate"),
          .channels = optional(int_from, "channels"),
          .video = {codec, ffmpeg_options_from(options, "options")},
          .crop = optional(crop_from, "crop"),
          .fit = enum_from<Fit>(given["fit"], "fit", {"stretch", "cover", "contain"}),
          .constant_rate = flag_from(given["constant_rate"], "constant_rate")};
}

/// (path, ok, info, findings, prepare_gain)
py::tuple report_of(const Source& source, py::handle quick, const Options& options) {
  const AuditOptions how{.quick = flag_from(quick, "quick")};
  const AuditReport report =
      without_gil([&] { return audit(source, how, options, interruptible()); });
  py::list findings;
  for (const auto& [code, message, frames] : report.findings) {
    findings.append(py::make_tuple(code, message, frames));
  }
  return py::make_tuple(py::bytes(report.path), report.ok,
                        report.info ? py::object(fields_of(*report.info)) : py::none(), findings,
                        report.prepare_gain);
}

/// Each is (source, path, made, error, frames).
py::list list_of(const std::vector<Copy>& copies) {
  py::list list;
  for (const Copy& copy : copies) {
    list.append(py::make_tuple(py::bytes(copy.source.native()), py::bytes(copy.path.native()),
                               copy.made, copy.error ? exception_for(copy.error) : py::none(),
                               copy.frames));
  }
  return list;
}

}  // namespace

void bind_tools(py::module_& module) {
  module.attr("VIDEO_EXTENSIONS") = detail::kVideoExtensions;
  py::class_<CopyOptions>(module, "CopyOptions", py::module_local())
      .def(py::init(&copy_options_from));
  module.def("audit", &report_of);
  module.def("prepare", [](const Source& source, const std::string& path, const CopyOptions& copy,
                           const Options& options) {
    return list_of({without_gil([&] {
      return detail::prepare_file(source, path, copy, detail::Naming::Outright, options,
                                  interruptible());
    })});
  });
  module.def("cut", [](const Source& source, const std::string& path, py::handle start,
                       py::handle stop, const CopyOptions& copy, const Options& options) {
    const std::optional<double> from = unless_none(number_from, start, "start");
    const std::optional<double> to = unless_none(number_from, stop, "stop");
    return list_of(
        {without_gil([&] { return cut(source, path, from, to, copy, options, interruptible()); })});
  });
  module.def("cut_all", [](const std::vector<std::pair<Source, py::list>>& rows,
                           const std::vector<std::string>& paths, py::handle jobs,
                           const CopyOptions& copy, const Options& options) {
    std::vector<Clip> clips;
    clips.reserve(rows.size());
    for (const auto& [source, choices] : rows) clips.push_back(clip_from(source, choices));
    const FolderOptions batch{.jobs = int_from(jobs, "jobs")};
    return list_of(without_gil([&] {
      return cut_all(clips, {paths.begin(), paths.end()}, copy, batch, options, interruptible());
    }));
  });
  module.def("plan_copies", [](const std::string& from, const std::string& to) {
    return list_of(without_gil([&] { return plan_copies(from, to, interruptible()); }));
  });
  module.def("prepare_folder", [](const std::string& from, const std::string& to, py::handle jobs,
                                  const CopyOptions& copy, const Options& options) {
    const FolderOptions folder{.jobs = int_from(jobs, "jobs")};
    return list_of(without_gil(
        [&] { return prepare_folder(from, to, copy, folder, options, interruptible()); }));
  });
  module.def("run_command", [](const std::vector<std::string>& arguments) {
    return without_gil([&] { return cli::run_program(cli::surereel_program(), arguments); });
  });
}

}  // namespace surereel::python
