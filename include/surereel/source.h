#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "surereel/export.h"

namespace surereel {

/// The caller's own input. The functions may run on any thread, but never two at once. What they
/// throw reaches the caller as itself.
struct ReadFunctions {
  /// Fills the start of the buffer and returns the count, which is 0 only at the end.
  std::function<std::size_t(std::span<std::byte>)> read{};
  /// Moves to an offset from the start. Leave it empty if the input cannot seek.
  std::function<void(std::int64_t)> seek{};
  /// The length in bytes; needed with `seek`.
  std::function<std::int64_t()> size{};
};

/// Where a video's bytes come from. It owns what it reads from, and copies share that.
class SUREREEL_API Source {
 public:
  struct Url {
    std::string text;
  };
  struct Pipe {
    std::shared_ptr<const int> descriptor;
  };
  struct Bytes {
    std::span<const std::byte> data;
    std::shared_ptr<const void> owner;
  };
  struct Images {
    std::shared_ptr<const std::vector<std::filesystem::path>> files;
    double fps;
  };
  /// Shared by copies, since the functions have one position between them.
  struct Reader;
  using Origin =
      std::variant<std::filesystem::path, Url, Pipe, Bytes, std::shared_ptr<Reader>, Images>;

  struct Range {
    std::int64_t offset;
    std::int64_t size;
  };

  // NOLINTBEGIN(google-explicit-constructor): a path is a source. It is never a URL.
  Source(std::filesystem::path path);
  Source(const std::string& path) : Source(std::filesystem::path(path)) {}
  Source(const char* path) : Source(std::filesystem::path(path)) {}
  // NOLINTEND(google-explicit-constructor)

  /// Also "s3://bucket/key", and a "data:" URI.
  [[nodiscard]] static Source url(std::string text);
  /// Reads forward from a duplicate of `descriptor`; the caller keeps the original.
  [[nodiscard]] static Source pipe(int descriptor);
  /// Not copied. `owner` keeps the bytes alive; with none, the caller must.
  [[nodiscard]] static Source bytes(std::span<const std::byte> data,
                                    std::shared_ptr<const void> owner = {});
  [[nodiscard]] static Source reader(ReadFunctions functions, std::string name = "<reader>");
  /// Picture files as one video, in this order.
  [[nodiscard]] static Source images(std::vector<std::filesystem::path> files, double fps = 30);
  /// Those of a folder, sorted naturally: "2.jpg" before "10.jpg".
  [[nodiscard]] static Source images_in(const std::filesystem::path& folder, double fps = 30);
  /// Part of a source that can seek, such as a member of a tar file.
  [[nodiscard]] static Source byte_range(Source whole, std::int64_t offset, std::int64_t size);
  /// Text as a person types it: a URL if it starts with "scheme://" or is a "data:" URI, otherwise
  /// a path.
  [[nodiscard]] static Source parse(const std::string& text);

  /// What messages call it. A URL's password and query are left out.
  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] const Origin& origin() const noexcept { return origin_; }
  /// Which of its origin's bytes it is, if not all.
  [[nodiscard]] const std::optional<Range>& range() const noexcept { return range_; }

 private:
  Source(Origin origin, std::string name);

  Origin origin_;
  std::string name_;
  std::optional<Range> range_;
};

}  // namespace surereel
