#pragma once

// A loader's rows and their order, as the package's Feed gives them.

#include "loader/settings.h"
#include "python/gil.h"

namespace surereel::python {

[[nodiscard]] SourceList source_list_from(const py::tuple& sources,
                                          const py::function& open_source);
/// `fields` are (start, stop, times, indices, frames, size, crop), as builtin values.
[[nodiscard]] Clip clip_from(Source source, const py::list& fields);

/// Rows that ask a Feed, whose samplers and rank go into `clips`. They do not keep it alive, since
/// the cycle collector could not see that, and a data set often refers to its loader.
[[nodiscard]] detail::loader::Rows rows_from(py::handle feed, ClipOptions& clips);

/// Such as Ctrl-C in a data set. It is no std::exception, so the loader does not put it off.
struct Interruption {
  PythonException exception;
};

}  // namespace surereel::python
