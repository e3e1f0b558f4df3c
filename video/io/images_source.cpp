#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

#include "os/descriptor.h"
#include "surereel/error.h"
#include "surereel/source.h"

namespace surereel {
namespace {

using std::filesystem::path;

bool is_named_as_picture(const path& file) {
  constexpr auto kExtensions = std::to_array<const char*>(
      {".bmp", ".exr", ".gif", ".jfif", ".jp2", ".jpeg", ".jpg", ".pam", ".pbm", ".pgm", ".png",
       ".ppm", ".tif", ".tiff", ".webp",
       // These cannot be read, and passing over them would lose frames without a word.
       ".avif", ".heic", ".jxl"});
  const path extension = file.extension();
  return !file.filename().native().starts_with('.') &&
         std::ranges::any_of(kExtensions, [&](const char* known) {
           return strcasecmp(extension.c_str(), known) == 0;
         });
}

/// Sorts as numbers do, whatever their leading zeros, which strverscmp takes for a fraction's.
std::string natural_key(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    const std::size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
    key += digits > 0 ? fmt::format("{:0>32}", name.substr(0, digits)) : std::string(1, name[0]);
    name.remove_prefix(std::max<std::size_t>(digits, 1));
  }
  return key;
}

}  // namespace

Source Source::images(std::vector<path> files, double fps) {
  if (!(fps >= 1e-3 && fps <= 65535)) {
    throw std::invalid_argument(fmt::format("fps must be from 0.001 to 65535, not {}", fps));
  }
  if (files.empty()) throw std::invalid_argument("Images needs at least one picture file");
  std::string name = fmt::format("<{} images from {}>", files.size(), files.front().string());
  for (path& file : files) {
    static_cast<void>(Source(file));  // which checks the name
    file = std::filesystem::absolute(file);
  }
  return {Images{std::make_shared<const std::vector<path>>(std::move(files)), fps},
          std::move(name)};
}

Source Source::images_in(const path& folder, double fps) {
  const std::string name = Source(folder).name();
  std::vector<std::pair<std::string, path>> found;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code dangling;
    if (is_named_as_picture(*entry) && !entry->is_directory(dangling)) {
      found.emplace_back(natural_key(entry->path().filename().native()), *entry);
    }
  }
  if (error) detail::throw_system_error(name, error.value());
  if (found.empty()) throw FormatError(name, "it holds no picture files");
  std::ranges::sort(found);
  std::vector<path> files(found.size());
  std::ranges::transform(found, files.begin(), [](auto& each) { return std::move(each.second); });
  return {images(std::move(files), fps).origin(), name};
}

}  // namespace surereel
