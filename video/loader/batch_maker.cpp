#include "loader/batch_maker.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "loader/insist.h"

namespace surereel::detail::loader {
namespace {

std::string describe_names(const Row& row) {
  std::vector<std::string> names;
  for (const auto& [name, clip] : row)
    names.push_back(name.empty() ? "one clip" : "'" + name + "'");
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
  // Padding comes last. A batch of nothing else has the shape of row 0.
  const bool all_padding = !picks.front().turn->row;
  const Turn first = all_padding ? Turn{.row = settings_.rows.get(0)} : *picks.front().turn;
  const Row model = first.row.value_or(Row());
  if (model.empty()) throw std::invalid_argument(fmt::format("row {} has no clip", first.source));
  batch.size = std::ssize(picks);
  for (const auto& [name, clip] : model) {
    const std::shared_ptr<const Framing> framing = framing_of(clip, first.source);
    const std::int64_t frames = frames_in(clip, clips);
    insist_within("the frames in a batch", batch.size * frames, 1, kMostFramesInBatch);
    check_batch_bytes(settings_, framing->fixed_specs, batch.size * frames, "");
    batch.parts.try_emplace(name, settings_, batch.size, static_cast<int>(frames), framing);
  }

  ClipJobs jobs;
  for (std::int64_t entry = 0; entry < batch.size; ++entry) {
    const Pick& pick = picks[entry];
    const Turn& turn = *pick.turn;
    const auto name_of = [](const Row::value_type& named) -> auto& { return named.first; };
    if (turn.row && !std::ranges::equal(*turn.row, model, {}, name_of, name_of)) {
      throw_disagreement(first, describe_names(model), turn, describe_names(*turn.row));
    }
    for (auto& [name, part] : batch.parts) {
      Slot& slot = part.slots[entry];
      slot.source = turn.source;
      slot.view = pick.view;
      if (!turn.row) continue;
      const Clip& clip = turn.row->at(name);
      slot.name = clip.source.name();
      slot.label = clip.label;
      jobs.push_back(
          {clip, feed.dice(pick), framing_of(clip, turn.source), turn.place, &batch, &part, entry});
      if (const std::int64_t frames = frames_in(clip, clips); frames != part.frames()) {
        throw_disagreement(first, fmt::format("{} frames", part.frames()), turn,
                           std::to_string(frames));
      }
    }
  }
  return jobs;
}

std::shared_ptr<const Framing> BatchMaker::framing_of(const Clip& clip, std::int64_t row) try {
  constexpr std::size_t kMostFramings = 256;
  check_clip(clip);
  insist(frames_in(clip, settings_.clips) > 0,
         "frames must be given, to the loader or to each Clip that has no times or indices");
  const auto* side = std::get_if<int>(&clip.size);
  const auto* both = std::get_if<Size>(&clip.size);
  const Size size = both != nullptr ? *both : Size{side != nullptr ? *side : 0, 0};
  if (framings_.size() > kMostFramings) framings_.clear();
  std::shared_ptr<const Framing>& framing = framings_[{clip.size.index(), size.height, size.width}];
  if (!framing) {
    framing = std::make_shared<Framing>(with_size(settings_.picture, clip.size), settings_.clips);
  }
  return framing;
} catch (const std::invalid_argument& error) {
  throw std::invalid_argument(fmt::format("in row {}, {}", row, error.what()));
}

}  // namespace surereel::detail::loader
