#include "surereel/source_list.h"

#include <stdexcept>

namespace surereel {

void SourceList::add(const Source& source) {
  const auto* path = std::get_if<std::filesystem::path>(&source.origin());
  if (path != nullptr && !source.range()) return add_path(path->native());
  others_.emplace(size(), source);
  ends_.push_back(text_.size());
}

void SourceList::add_path(std::string_view path) {
  if (path.find("://") == std::string_view::npos && !path.starts_with("data:"))
    return add_text(path);
  // Parsed again, it might become a URL.
  others_.emplace(size(), std::filesystem::path(path));
  ends_.push_back(text_.size());
}

void SourceList::add_text(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw std::invalid_argument("a source's name must not hold a NUL character");
  }
  text_ += text;
  ends_.push_back(text_.size());
}

Source SourceList::operator[](std::int64_t index) const {
  if (const auto other = others_.find(index); other != others_.end()) return other->second;
  const std::size_t end = ends_.at(index);
  const std::size_t start = index == 0 ? 0 : ends_[index - 1];
  return Source::parse(text_.substr(start, end - start));
}

}  // namespace surereel
