#include "loader/open_files.h"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

namespace surereel::detail::loader {

OpenFiles::OpenFiles(const Settings& settings, std::weak_ptr<const PassResources> resources)
    : settings_(settings), resources_(std::move(resources)) {
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  most_early_files_ = static_cast<std::int64_t>(descriptors.rlim_cur / 8);
}

std::shared_ptr<SharedVideo> OpenFiles::take(const Source& source, const PictureOptions& picture) {
  if (videos_.size() >= sweep_at_) {
    std::erase_if(videos_, [](const auto& entry) { return entry.second.expired(); });
    sweep_at_ = std::max<std::size_t>(2 * videos_.size(), 256);
  }
  std::weak_ptr<SharedVideo>& known = videos_[identity_of(source, picture)];
  std::shared_ptr<SharedVideo> video = known.lock();
  if (video && video->is_current()) return video;
  const auto resources = resources_.lock();
  known = video = std::make_shared<SharedVideo>(settings_, source, picture,
                                                resources ? *resources : PassResources());
  if (!settings_.rows.listed) {
    video->bind_to_file(early_files_.use_count() <= most_early_files_ ? early_files_ : nullptr);
  }
  return video;
}

}  // namespace surereel::detail::loader
