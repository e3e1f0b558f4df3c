#pragma once

#include <map>
#include <memory>
#include <span>
#include <tuple>

#include "loader/clip_job.h"
#include "loader/feed.h"

namespace surereel::detail::loader {

/// Turns a step's rows into an empty batch and the jobs that fill it.
class BatchMaker {
 public:
  explicit BatchMaker(const Settings& settings) : settings_(settings) {}

  /// Throws std::invalid_argument, naming the rows, if one makes no sense or two disagree.
  [[nodiscard]] ClipJobs lay_out(std::span<const Pick> picks, const Feed& feed,
                                 PendingBatch& batch);

 private:
  /// Checks a row's clip too.
  [[nodiscard]] std::shared_ptr<const ClipGeometry> geometry_of(const std::string& name,
                                                                const Clip& clip, std::int64_t row);

  const Settings& settings_;
  /// By the options of a name and the size that a row gives, so that rows can share a recipe.
  std::map<std::tuple<const PictureOptions*, int, int>, std::shared_ptr<const ClipGeometry>>
      geometries_;
};

}  // namespace surereel::detail::loader
