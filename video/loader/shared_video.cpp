#include "loader/shared_video.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "api/setup.h"

namespace surereel::detail::loader {

SharedVideo::SharedVideo(const Settings& settings, std::int64_t source,
                         std::shared_ptr<const DecoderPool> pool)
    : source_(settings.sources[source]), options_(settings.reading), pool_(std::move(pool)) {
  options_.on_warning = [this](const Warning& warning) {
    const std::scoped_lock lock(warnings_mutex_);
    const auto same_kind = [&](const Warning& earlier) { return earlier.code == warning.code; };
    if (std::none_of(warnings_.begin(), warnings_.end(), same_kind)) warnings_.push_back(warning);
  };
}

VideoView& SharedVideo::open(const Stop& stop) {
  const std::scoped_lock lock(opening_);
  if (!view_ && !failure_) {
    try {
      run(stop, [&](Call& call) {
        const DecoderSettings settings = prepare_to_read(options_, call);
        view_.emplace(open_index(av::open_input(source_, options_, call), options_, settings, call),
                      options_, settings, pool_, call);
      });
    } catch (...) {
      failure_ = std::current_exception();
    }
  }
  if (failure_) std::rethrow_exception(failure_);
  return *view_;
}

std::vector<Warning> SharedVideo::take_warnings() {
  const std::scoped_lock lock(warnings_mutex_);
  return {warnings_.begin() + std::exchange(warnings_taken_, warnings_.size()), warnings_.end()};
}

bool blames_the_source(const Error& error) {
  const auto* read = dynamic_cast<const ReadError*>(&error);
  const int number = read != nullptr ? read->error_number() : 0;
  return error.code() != ErrorCode::Cancelled && number != EMFILE && number != ENFILE &&
         number != ENOMEM;
}

}  // namespace surereel::detail::loader
