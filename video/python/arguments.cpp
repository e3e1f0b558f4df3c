#include "python/arguments.h"

#include <fmt/ranges.h>

#include <string>

#include "api/option_table.h"

namespace surereel::python {
namespace {

std::string shown(py::handle value) { return py::repr(value); }

}  // namespace

void throw_wrong_type(py::handle value, std::string_view name, std::string_view wanted) {
  throw py::type_error(fmt::format("{} must be {}, not {}", name, wanted, shown(value)));
}

std::int64_t integer_from(py::handle value, std::string_view name) {
  if (!py::isinstance<py::int_>(value) || py::isinstance<py::bool_>(value)) {
    throw_wrong_type(value, name, "an integer");
  }
  return PyNumber_AsSsize_t(value.ptr(), nullptr);  // saturates
}

double number_from(py::handle value, std::string_view name) {
  if (py::isinstance<py::float_>(value)) return value.cast<double>();
  if (!py::isinstance<py::int_>(value)) throw_wrong_type(value, name, "a number");
  return static_cast<double>(integer_from(value, name));
}

bool flag_from(py::handle value, std::string_view name) {
  if (!py::isinstance<py::bool_>(value)) throw_wrong_type(value, name, "True or False");
  return value.cast<bool>();
}

int choice_from(py::handle value, std::string_view name,
                const std::vector<std::string_view>& choices) {
  int place = 0;
  for (const std::string_view choice : choices) {
    if (py::str(choice).equal(value)) return place;
    ++place;
  }
  throw py::value_error(fmt::format("{} must be one of '{}', not {}", name,
                                    fmt::join(choices, "', '"), shown(value)));
}

DType dtype_from(py::handle value, std::string_view name) {
  return static_cast<DType>(choice_from(value, name, detail::dtype_words()));
}

std::string text_from(py::handle value, std::string_view name, std::string_view wanted) {
  if (!py::isinstance<py::str>(value)) throw_wrong_type(value, name, wanted);
  const auto encoded = py::reinterpret_steal<py::bytes>(PyUnicode_EncodeFSDefault(value.ptr()));
  if (!encoded) throw py::error_already_set();
  return encoded;
}

std::map<std::string, std::string> ffmpeg_options_from(py::handle value, std::string_view name) {
  if (!py::isinstance<py::dict>(value)) throw_wrong_type(value, name, "a dict");
  std::map<std::string, std::string> options;
  for (const auto [key, item] : py::reinterpret_borrow<py::dict>(value)) {
    const py::object plain = py::isinstance<py::bool_>(item)
                                 ? py::int_(item.cast<int>())
                                 : py::reinterpret_borrow<py::object>(item);
    options[text_from(key, name, "keyed by strings")] = text_from(py::str(plain), name, "text");
  }
  return options;
}

namespace {

/// The package has made every sequence a list.
template <std::size_t Count>
std::array<int, Count> ints_from(py::handle value, std::string_view name, std::string_view wanted) {
  if (!py::isinstance<py::list>(value)) throw_wrong_type(value, name, wanted);
  const auto list = py::reinterpret_borrow<py::list>(value);
  if (list.size() != Count) {
    throw py::value_error(fmt::format("{} must be {}, not {} numbers", name, wanted, list.size()));
  }
  std::array<int, Count> numbers{};
  for (std::size_t i = 0; i < Count; ++i) numbers[i] = int_from(list[i], name);
  return numbers;
}

}  // namespace

Extent extent_from(py::handle value, std::string_view name) {
  if (py::isinstance<py::int_>(value)) return int_from(value, name);
  if (py::isinstance<py::list>(value) && py::len(value) == 1)
    return ints_from<1>(value, name, "")[0];
  const auto [height, width] = ints_from<2>(value, name, "an integer or (height, width)");
  return Size{height, width};
}

Crop crop_from(py::handle value, std::string_view name) {
  const auto [top, left, height, width] = ints_from<4>(value, name, "(top, left, height, width)");
  return {top, left, height, width};
}

}  // namespace surereel::python
