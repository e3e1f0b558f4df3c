#pragma once

#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <vector>

#include "loader/settings.h"
#include "surereel/video.h"

namespace surereel::detail::loader {

/// One source, opened once for all of its clips by whichever thread comes first.
class SharedVideo {
 public:
  SharedVideo(const Settings& settings, std::int64_t source);

  [[nodiscard]] const std::string& name() const { return source_.name(); }
  /// With the loader's own picture options. Every caller gets the same Video or the same error.
  [[nodiscard]] const Video& open(const Stop& stop);
  /// After `open`: a view that shares its index.
  [[nodiscard]] Video view(const PictureOptions& picture, const Stop& stop);
  /// The first warning of each kind, once.
  [[nodiscard]] std::vector<Warning> take_warnings();

 private:
  [[nodiscard]] Options options_for(const PictureOptions& picture);

  const Settings& settings_;
  Source source_;
  std::mutex warnings_mutex_;
  std::vector<Warning> warnings_;
  std::size_t warnings_taken_ = 0;
  std::mutex opening_;
  std::optional<Video> video_;
  std::exception_ptr failure_;
};

/// What the Video makes of each frame.
[[nodiscard]] FrameSpecs specs_of(const Video& video, const Stop& stop);

}  // namespace surereel::detail::loader
