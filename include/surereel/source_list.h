#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "surereel/export.h"
#include "surereel/source.h"

namespace surereel {

/// Many sources in little memory: a path or a URL costs its text and eight bytes.
class SUREREEL_API SourceList {
 public:
  SourceList() = default;
  SourceList(std::initializer_list<Source> sources) {
    for (const Source& source : sources) add(source);
  }
  template <std::convertible_to<Source> Item>
  SourceList(const std::vector<Item>& sources) {  // NOLINT(google-explicit-constructor)
    for (const Item& source : sources) add(source);
  }

  void add(const Source& source);
  /// These add `Source::parse(text)` and `Source(path)`, without the cost of making them.
  void add_text(std::string_view text);
  void add_path(std::string_view path);

  [[nodiscard]] std::int64_t size() const noexcept {
    return static_cast<std::int64_t>(ends_.size());
  }
  [[nodiscard]] Source operator[](std::int64_t index) const;

 private:
  std::string text_;
  std::vector<std::size_t> ends_;
  /// Those that no text stands for.
  std::map<std::int64_t, Source> others_;
};

}  // namespace surereel
