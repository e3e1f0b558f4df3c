#pragma once

// A loader's rows and their order, as the package's Feed gives them.

#include <cstdint>
#include <vector>

#include "python/gil.h"
#include "surereel/clip.h"
#include "surereel/sequence.h"
#include "surereel/source_list.h"

namespace surereel::python {

[[nodiscard]] SourceList source_list_from(const py::tuple& sources,
                                          const py::function& open_source);
/// `fields` are (start, stop, times, indices, frames, size), as builtin values.
[[nodiscard]] Clip clip_from(Source source, const py::list& fields);

/// Names the Feed that answers a loader during one call. The loader keeps no reference to it, since
/// the cycle collector could not see one, and a data set often refers to its loader.
class Feeding {
 public:
  explicit Feeding(py::handle feed);
  Feeding(const Feeding&) = delete;
  Feeding& operator=(const Feeding&) = delete;
  ~Feeding();

 private:
  /// A stream may take its rows from another loader.
  PyObject* outer_;
};

/// Such as Ctrl-C in a data set. It is no std::exception, so the loader does not put it off.
struct Interruption {
  PythonException exception;
};

// These ask the Feed.
[[nodiscard]] Row fed_row(std::int64_t number);
[[nodiscard]] Sequence<Row> fed_stream();
[[nodiscard]] Sequence<std::int64_t> fed_sampler();
[[nodiscard]] Sequence<std::vector<std::int64_t>> fed_batch_sampler();

}  // namespace surereel::python
