#include <cstring>

#include "base/printable.h"
#include "io/http/http_store.h"
#include "python/bindings.h"
#include "surereel/source.h"

namespace surereel::python {
namespace {

/// The view must be contiguous.
std::span<const std::byte> bytes_of(const py::memoryview& view) {
  const Py_buffer& buffer = *PyMemoryView_GET_BUFFER(view.ptr());
  return {static_cast<const std::byte*>(buffer.buf), static_cast<std::size_t>(buffer.len)};
}

Source source_of_file(const std::string& name, const py::function& read, const py::object& seek,
                      const py::object& size) {
  ReadFunctions functions;
  functions.read = [read = hold(read)](std::span<std::byte> into) {
    const WithGil gil;
    const py::memoryview view = call_python(read.get(), py::make_tuple(into.size()));
    const std::span<const std::byte> got = bytes_of(view);
    if (!got.empty()) std::memcpy(into.data(), got.data(), std::min(got.size(), into.size()));
    return got.size();
  };
  if (!seek.is_none()) {
    functions.seek = [seek = hold(seek)](std::int64_t offset) {
      const WithGil gil;
      call_python(seek.get(), py::make_tuple(offset));
    };
    functions.size = [size = hold(size)] {
      const WithGil gil;
      return call_python(size.get()).cast<std::int64_t>();
    };
  }
  return Source::reader(std::move(functions), name);
}

}  // namespace

void bind_source(py::module_& module) {
  py::class_<Source, Holder<Source>>(module, "Source", py::module_local())
      .def_static("path", [](const std::string& path) { return Source(path); })
      .def_static("parse", &Source::parse)
      .def_static(
          "memory",
          [](const py::memoryview& view) { return Source::bytes(bytes_of(view), hold(view)); })
      .def_static("byte_range",
                  [](const Source& whole, std::int64_t offset, std::int64_t size) {
                    // A size of -1 is all the rest.
                    const std::int64_t room = whole.range() ? whole.range()->size : INT64_MAX;
                    return Source::byte_range(whole, offset, size < 0 ? room - offset : size);
                  })
      .def_static("file", &source_of_file)
      .def_static("images",
                  [](const py::list& files, double fps) {
                    std::vector<std::filesystem::path> paths;
                    for (const py::handle file : files)
                      paths.emplace_back(file.cast<std::string>());
                    return Source::images(std::move(paths), fps);
                  })
      .def_static("images_in", [](const std::string& folder,
                                  double fps) { return Source::images_in(folder, fps); })
      .def_property_readonly(
          "picture_files",
          [](const Source& source) {
            py::list files;
            for (const auto& file : *std::get<Source::Images>(source.origin()).files) {
              files.append(py::bytes(file.native()));
            }
            return files;
          })
      .def_property_readonly("name",
                             [](const Source& source) { return detail::printable(source.name()); })
      .def_property_readonly("file_path", [](const Source& source) -> py::object {
        const auto* path = std::get_if<std::filesystem::path>(&source.origin());
        return path != nullptr ? py::object(py::bytes(path->native())) : py::none();
      });
  module.def("ask_bucket",
             [](const std::string& bucket, const std::string& query, const Options& options) {
               return py::bytes(without_gil([&] {
                 const std::string name = "s3://" + bucket;
                 detail::Counters counters;
                 detail::Call call(name, options, interruptible(), counters);
                 return detail::http::ask_bucket(bucket, query, options.storage_options, call);
               }));
             });
}

}  // namespace surereel::python
