#include "loader/shared_video.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "surereel/error.h"

namespace surereel::detail::loader {
namespace {

/// Other videos may fit the same options, so here a misfit is trouble with one file.
Video misfit_as_error(auto open) {
  try {
    return open();
  } catch (const MisfitError& misfit) {
    throw UnsupportedError(misfit.source(), misfit.cause());
  }
}

}  // namespace

SharedVideo::SharedVideo(const Settings& settings, std::int64_t source)
    : settings_(settings), source_(settings.sources[source]) {}

const Video& SharedVideo::open(const Stop& stop) {
  const std::scoped_lock lock(opening_);
  if (!video_ && !failure_) {
    try {
      video_ = misfit_as_error(
          [&] { return Video(source_, options_for(settings_.reading.picture), stop); });
    } catch (...) {
      failure_ = std::current_exception();
    }
  }
  if (failure_) std::rethrow_exception(failure_);
  return *video_;
}

Video SharedVideo::view(const PictureOptions& picture, const Stop& stop) {
  return misfit_as_error([&] { return video_->with_options(options_for(picture), stop); });
}

Options SharedVideo::options_for(const PictureOptions& picture) {
  Options options = settings_.reading;
  options.picture = picture;
  options.allocator = {};
  options.on_warning = [this](const Warning& warning) {
    const std::scoped_lock lock(warnings_mutex_);
    const auto same_kind = [&](const Warning& earlier) { return earlier.code == warning.code; };
    if (std::none_of(warnings_.begin(), warnings_.end(), same_kind)) warnings_.push_back(warning);
  };
  return options;
}

std::vector<Warning> SharedVideo::take_warnings() {
  const std::scoped_lock lock(warnings_mutex_);
  return {warnings_.begin() + std::exchange(warnings_taken_, warnings_.size()), warnings_.end()};
}

FrameSpecs specs_of(const Video& video, const Stop& stop) {
  Frames none = video.frames({}, stop);
  if (none.data.defined()) none.planes = {none.data};
  FrameSpecs specs;
  for (const Tensor& plane : none.planes) {
    specs.push_back({plane.dtype(), Shape(plane.shape().begin() + 1, plane.shape().end())});
  }
  return specs;
}

}  // namespace surereel::detail::loader
