#include "loader/batch_maker.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "loader/insist.h"

namespace surereel::detail::loader {
namespace {

std::string describe_names(const Row& row) {
  std::set<std::string> names;
  for (const auto& [name, clip] : row) names.insert(name.empty() ? "one clip" : "'" + name + "'");
  return fmt::format("{}", fmt::join(names, ", "));
}

[[noreturn]] void throw_disagreement(const Turn& first, const std::string& has, const Turn& other,
                                     const std::string& instead) {
  throw std::invalid_argument(fmt::format("row {} has {}, and row {} in the same batch has {}",
                                          first.source, has, other.source, instead));
}

}  // namespace

ClipJobs BatchMaker::lay_out(std::span<const Pick> picks, const Feed& feed, PendingBatch& batch) {
  const ClipOptions& clips = settings_.clips;
  const Turn& first = *picks.front().turn;
  if (first.row.empty())
    throw std::invalid_argument(fmt::format("row {} has no clip", first.source));
  batch.size = std::ssize(picks);
  for (const auto& [name, clip] : first.row) {
    const std::shared_ptr<const ClipGeometry> geometry = geometry_of(name, clip, first.source);
    const std::int64_t frames = frames_in(clip, clips);
    insist_within("the frames in a batch", batch.size * frames, 1, kMostFramesInBatch);
    check_batch_bytes(settings_, geometry->fixed_specs, batch.size * frames, "");
    insist(batch.parts.try_emplace(name, settings_, batch.size, static_cast<int>(frames), geometry)
               .second,
           "the clips of a row must have different names");
  }

  ClipJobs jobs;
  for (std::int64_t entry = 0; entry < batch.size; ++entry) {
    const Pick& pick = picks[entry];
    const Turn& turn = *pick.turn;
    if (!std::ranges::is_permutation(turn.row, first.row, {}, &Row::value_type::first,
                                     &Row::value_type::first)) {
      throw_disagreement(first, describe_names(first.row), turn, describe_names(turn.row));
    }
    const auto draw =
        std::make_shared<RowDraw>(feed.dice(pick), static_cast<int>(pick.view / clips.crops));
    draw->clips.reserve(turn.row.size());  // since the jobs point at them
    for (const auto& [name, clip] : turn.row) {
      PendingPart& part = batch.parts.at(name);
      part.slots[entry] = {turn.source, pick.view, turn.padding, clip.source.name(), clip.label};
      const std::shared_ptr<SharedVideo>& video = turn.videos[draw->clips.size()];
      draw->clips.push_back({clip, geometry_of(name, clip, turn.source), part.frames()});
      if (clips.per_name.contains(name)) draw->clips.back().seed = clips.per_name.at(name).seed;
      jobs.push_back({video, draw, &draw->clips.back(), turn.number, &batch, &part, entry});
      if (const std::int64_t frames = frames_in(clip, clips); frames != part.frames()) {
        throw_disagreement(first, fmt::format("{} frames", part.frames()), turn,
                           std::to_string(frames));
      }
    }
  }
  return jobs;
}

std::shared_ptr<const ClipGeometry> BatchMaker::geometry_of(const std::string& name,
                                                            const Clip& clip,
                                                            std::int64_t row) try {
  constexpr std::size_t kMostGeometries = 256;
  check_clip(clip, settings_.clips);
  insist(frames_in(clip, settings_.clips) > 0,
         "frames must be given, to the loader or to each Clip that has no times or indices");
  const PictureOptions& picture = settings_.picture_of(name);
  const auto* side = std::get_if<int>(&clip.size);
  const auto* both = std::get_if<Size>(&clip.size);
  const Size size = both != nullptr ? *both : Size{side != nullptr ? *side : 0, 0};
  if (geometries_.size() > kMostGeometries) geometries_.clear();
  std::shared_ptr<const ClipGeometry>& geometry = geometries_[{&picture, size.height, size.width}];
  if (!geometry)
    geometry = std::make_shared<ClipGeometry>(with_size(picture, clip.size), settings_.clips);
  return geometry;
} catch (const std::invalid_argument& error) {
  throw std::invalid_argument(fmt::format("in row {}, {}", row, error.what()));
}

}  // namespace surereel::detail::loader
