#include "loader/row_draw.h"

#include <algorithm>
#include <map>

#include "base/finally.h"
#include "loader/crops.h"
#include "stream/decode_cost.h"

namespace surereel::detail::loader {

void RowDraw::report(bool good, const ClipOptions& options, const Stop& stop) {
  if (!good) good_ = false;
  if (++reports_ < clips.size()) return;
  const Finally settle([&] {
    for (DrawnClip& clip : clips) clip.video.reset();
    settled_ = true;
  });
  // A seed's batches depend on the order of these draws.
  if (!good_.exchange(false) || !draw_frames(options, stop)) return;
  draw_crops(options);
  good_ = true;
}

bool RowDraw::draw_frames(const ClipOptions& options, const Stop& stop) {
  std::vector<DrawnClip*> drawn;
  for (DrawnClip& clip : clips) {
    if (clip.segment.count > 0) drawn.push_back(&clip);
  }
  if (drawn.empty()) return true;
  // A start that they share is one moment, even where it falls between their frames.
  const std::optional<double> start = drawn.front()->clip.start;
  const auto starts_there = [&](const DrawnClip* each) { return each->clip.start == start; };
  const bool shared = start && std::ranges::all_of(drawn, starts_there);
  std::vector<AlignedSegment> aligned;
  for (const DrawnClip* each : drawn) {
    const FrameTable& table = each->video->table();
    aligned.push_back(
        {&table, each->segment,
         shared ? std::max(*start, table.times[0]) : table.times[each->segment.first]});
  }
  const AlignedSegment& first = aligned.front();
  const auto shortest = std::ranges::min_element(aligned, {}, &AlignedSegment::seconds);
  const Segment common = first.cut_to(shortest->seconds());
  const int most = std::ranges::max(drawn, {}, &DrawnClip::frames)->frames;
  if (const ClipChooser chooser(*first.table, common, options, most);
      chooser.is_short() && options.on_short != OnShort::RepeatLast) {
    drawn[shortest - aligned.begin()]->shortness = chooser.describe_shortness();
    return false;
  }
  SharedVideo& video = *drawn.front()->video;
  const Dice fresh = dice_;
  std::vector<FrameNumber> moments;
  for (std::size_t place = 0; place < drawn.size(); ++place) {
    // A clip of fewer frames ends sooner, unless each is spread over the whole.
    const int frames = options.whole_video ? drawn[place]->frames : most;
    if (std::ssize(moments) != frames) {
      moments = video.run(stop, [&](Call& call) {
        return ClipChooser(*first.table, common, options, frames)
            .choose(clip_, dice_ = fresh, pruned_cost(video.index(), call));
      });
    }
    drawn[place]->numbers = place == 0 ? moments : aligned[place].frames_with(first, moments);
    drawn[place]->numbers.resize(drawn[place]->frames);
  }
  return true;
}

void RowDraw::draw_crops(const ClipOptions& options) {
  struct Drawn {
    bool flips = false;
    Crop whole;
    Crop part;
  };
  std::map<std::optional<std::uint64_t>, Drawn> by_seed;
  const auto key = static_cast<std::uint64_t>(Dice(dice_).below(INT64_MAX));
  for (DrawnClip& clip : clips) {
    const auto [entry, is_first] = by_seed.try_emplace(clip.seed);
    auto& [flips, whole, part] = entry->second;
    if (is_first) {
      Dice dice = clip.seed ? Dice{key, *clip.seed} : dice_;
      flips = dice.fraction() < options.random_flip;
      whole = part = clip.regions.front();
      if (const auto& range = options.random_resized_crop) {
        part = choose_crop(whole, *range, dice, clip.pixel_aspect);
      }
    }
    clip.flips = flips;
    for (Crop& region : clip.regions) region = same_part(part, whole, region);
  }
}

}  // namespace surereel::detail::loader
