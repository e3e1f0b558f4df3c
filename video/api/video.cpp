#include "surereel/video.h"

#include <stdexcept>

#include "api/results.h"
#include "api/setup.h"
#include "api/video_view.h"
#include "base/closable.h"
#include "base/limits.h"
#include "plan/clips.h"
#include "plan/selection.h"
#include "stream/decode_cost.h"
#include "surereel/error.h"

namespace surereel {

using detail::Call;
using detail::FrameNumber;
using detail::VideoView;

class Video::State {
 public:
  State(std::string source_name, Options view_options)
      : name(std::move(source_name)), options(std::move(view_options)) {}

  /// `get_index` takes the decoder settings and the call.
  void open(const Stop& stop, std::shared_ptr<const detail::DecoderPool> pool, auto get_index) {
    Call call(name, options, stop, counters);
    call.run([&] {
      const detail::DecoderSettings settings = detail::prepare_to_read(options, call);
      const std::shared_ptr<const detail::StreamIndex> index = get_index(settings, call);
      known = index->knowledge();
      table = &known->table();
      format = index->video().first_format;
      const VideoView& opened = view.open(index, options, settings, std::move(pool), call);
      frame_bytes = detail::bytes_in(opened.recipe().specs());
    });
  }

  void open_source(const Source& source, std::string_view saved, const Stop& stop) {
    static_cast<void>(detail::video_choice(options));
    open(stop, nullptr, [&](const detail::DecoderSettings& settings, Call& call) {
      return detail::open_index(av::open_input(source, options, call), options, settings, call,
                                saved);
    });
  }

  /// `work` takes the view and the call.
  auto run(const Stop& stop, auto work) {
    Call call(name, options, stop, counters, closed.get_token());
    return call.run([&] {
      const detail::Closable<VideoView>::Use use(view);
      if (!use) call.check();  // it was closed, so this throws
      return work(*use, call);
    });
  }

  /// Puts the source's name on an index or a time that is out of range.
  auto select(auto choose) const {
    try {
      return choose(known->latest().table());
    } catch (const std::out_of_range& error) {
      throw std::out_of_range(name + ": " + error.what());
    }
  }

  [[nodiscard]] std::vector<FrameNumber> numbers_of(
      const std::vector<std::int64_t>& indices) const {
    std::vector<FrameNumber> numbers;
    select([&](const auto& latest) {
      for (const std::int64_t index : indices)
        numbers.push_back(detail::frame_at_index(latest, index));
    });
    return numbers;
  }

  const std::string name;
  const Options options;
  detail::Counters counters;
  std::stop_source closed;
  /// These outlast a close.
  double frame_bytes = 0;
  std::shared_ptr<const detail::KnownTable> known;
  /// For the count and the times, which are those of any later table too.
  const detail::FrameTable* table = nullptr;
  av::PictureFormat format;
  detail::Closable<VideoView> view;
};

Video::Video(std::shared_ptr<State> state) : state_(std::move(state)) {}

Video::Video(const Source& source, Options options, const Stop& stop)
    : state_(std::make_shared<State>(source.name(), std::move(options))) {
  state_->open_source(source, {}, stop);
}

Video Video::restore(const Source& source, std::string_view saved_index, Options options,
                     const Stop& stop) {
  auto state = std::make_shared<State>(source.name(), std::move(options));
  state->open_source(source, saved_index, stop);
  return Video(std::move(state));
}

Video Video::with_options(Options options, const Stop& stop) const {
  const Options& own = state_->options;
  if (options.stream != own.stream || options.follow_links != own.follow_links ||
      options.ffmpeg_options != own.ffmpeg_options ||
      options.storage_options != own.storage_options) {
    throw std::invalid_argument(
        "stream, follow_links, ffmpeg_options and storage_options belong to the index, so "
        "changing one takes a new Video");
  }
  const auto shared = state_->run(stop, [](VideoView& view, Call& /*call*/) {
    return std::pair(view.stream().index(), view.stream().pool());
  });
  auto state = std::make_shared<State>(state_->name, std::move(options));
  state->open(stop, shared.second, [&](const detail::DecoderSettings& settings, Call& call) {
    const detail::StreamIndex& index = *shared.first;
    if (state->options.clock == own.clock) return shared.first;
    return detail::open_index(index.input(), state->options, settings, call, index.save(call));
  });
  return Video(std::move(state));
}

std::string Video::saved_index() const {
  return state_->run({}, [](VideoView& view, Call& call) { return view.index().save(call); });
}

Frame Video::frame(std::int64_t index, const Stop& stop) const {
  const FrameNumber number =
      state_->select([&](const auto& table) { return detail::frame_at_index(table, index); });
  return state_->run(stop, [&](VideoView& view, Call& call) { return view.frame(number, call); });
}

Frames Video::frames(const std::vector<std::int64_t>& indices, const Stop& stop) const {
  return frames(indices, Tensor(), stop);
}

Frames Video::frames(const std::vector<std::int64_t>& indices, const Tensor& out,
                     const Stop& stop) const {
  check_count(std::ssize(indices), !out.defined());
  const std::vector<FrameNumber> numbers = state_->numbers_of(indices);
  return state_->run(stop,
                     [&](VideoView& view, Call& call) { return view.frames(numbers, out, call); });
}

Motion Video::motion(const std::vector<std::int64_t>& indices, const Stop& stop) const {
  check_count(std::ssize(indices), false);
  const std::vector<FrameNumber> numbers = state_->numbers_of(indices);
  return state_->run(stop, [&](VideoView& view, Call& call) { return view.motion(numbers, call); });
}

void Video::check_count(std::int64_t count, bool allocated) const {
  detail::check_frame_count(state_->name, count);
  if (!allocated) return;
  detail::check_byte_limit(state_->name, state_->frame_bytes * static_cast<double>(count),
                           state_->options.byte_limit);
}

std::vector<std::int64_t> Video::indices_at(const std::vector<double>& seconds,
                                            const TimeOptions& options) const {
  std::vector<std::int64_t> indices;
  state_->select([&](const auto& table) {
    for (const double time : seconds)
      indices.push_back(detail::frame_at_time(table, time, options));
  });
  return indices;
}

std::vector<std::int64_t> Video::sample_indices(const SampleOptions& options) const {
  const auto choose = [&](const detail::DecodeCost& cost) {
    return state_->select([&](auto& table) { return detail::sample_frames(table, options, cost); });
  };
  // Only a tolerance takes reading, and a closed Video still answers by its table.
  const std::vector<FrameNumber> numbers =
      options.tolerance == 0 || state_->closed.stop_requested()
          ? choose({})
          : state_->run({}, [&](VideoView& view, Call& call) {
              return choose(detail::pruned_cost(view.index(), call));
            });
  return {numbers.begin(), numbers.end()};
}

std::vector<std::int64_t> Video::clip_indices(const Tiling& tiling) const {
  return state_->select(
      [&](const auto& table) { return detail::tile_clips(table, tiling, state_->name); });
}

Frames Video::at(const std::vector<double>& seconds, const TimeOptions& options,
                 const Stop& stop) const {
  check_count(std::ssize(seconds));
  return frames(indices_at(seconds, options), stop);
}

Frames Video::sample(const SampleOptions& options, const Stop& stop) const {
  return state_->run(stop, [&](VideoView& view, Call& call) {
    return state_->select([&](const auto& table) {
      detail::check_result_size(view.recipe(), detail::sample_count(table, options),
                                state_->options, call.source());
      const detail::DecodeCost cost = detail::pruned_cost(view.index(), call);
      return view.frames(detail::sample_frames(table, options, cost), {}, call);
    });
  });
}

std::int64_t Video::size() const { return state_->table->frame_count(); }
const std::vector<double>& Video::pts() const { return state_->table->times; }
double Video::end_time() const { return state_->table->end_time; }
bool Video::truncated() const { return state_->table->truncated; }
Stats Video::stats() const { return state_->counters.snapshot(); }
const Options& Video::options() const { return state_->options; }

std::vector<std::int64_t> Video::keyframes() const { return keyframes({}); }

std::vector<std::int64_t> Video::keyframes(const Stop& stop) const {
  const detail::KnownTable& known = state_->known->latest();
  std::uint32_t all_notes = 0;
  std::vector<std::int64_t> frames = known.table().keyframes([&](std::size_t gop) {
    const std::uint32_t notes = known.notes_on(gop);
    all_notes |= notes;
    return (notes & detail::kFalseEntry) == 0;
  });
  // Only what is unchecked takes the file, which may have been closed.
  if ((all_notes & detail::kEntryUnchecked) == 0) return frames;
  return state_->run(stop, [](VideoView& view, Call& call) {
    const detail::GopInspection gops = view.index().gops();
    return gops.table().keyframes([&](std::size_t gop) { return gops.is_true(gop, call); });
  });
}

Size Video::picture_size() const {
  return state_->options.picture.rotate ? state_->format.upright_size() : state_->format.size;
}

Info Video::info(const Stop& stop) const {
  return state_->run(stop, [](VideoView& view, Call& call) { return view.info(call); });
}

void Video::close() const {
  state_->closed.request_stop();
  state_->view.close();
}

}  // namespace surereel
