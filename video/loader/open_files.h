#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "loader/shared_video.h"

namespace surereel::detail::loader {

/// Gives the rows that name one file the same SharedVideo, for as long as anything holds that.
///
/// A row's file is the one at its path when the row is taken, though it is read later: a stream may
/// download each sample to one path, or delete it once it is yielded. So a path is looked at again
/// for each row, and the file of a row that the caller has just made is opened on the spot. Where
/// descriptors are too few for that, one that has changed by the time it is opened is an error.
class OpenFiles {
 public:
  OpenFiles(const Settings& settings, std::weak_ptr<const PassResources> resources);

  [[nodiscard]] std::shared_ptr<SharedVideo> take(const Source& source,
                                                  const PictureOptions& picture);

 private:
  const Settings& settings_;
  /// Closing the pass frees them.
  const std::weak_ptr<const PassResources> resources_;
  std::unordered_map<std::string, std::weak_ptr<SharedVideo>> videos_;
  std::size_t sweep_at_ = 0;
  /// Each file that is opened on the spot shares this until a worker gets to it.
  const std::shared_ptr<int> early_files_ = std::make_shared<int>();
  std::int64_t most_early_files_ = 0;
};

}  // namespace surereel::detail::loader
