#include <algorithm>
#include <cmath>

#include "loader/clip_job.h"

namespace surereel::detail::loader {
namespace {

void add_sound(const ClipAudio& format, const Frames& frames, SharedVideo& video, SlotRecord& slot,
               Call& call) {
  const auto [first, last] = std::ranges::minmax_element(frames.index);
  const double start = frames.pts[first - frames.index.begin()];
  const double stop =
      frames.pts[last - frames.index.begin()] + frames.duration[last - frames.index.begin()];
  const std::optional<Audio> sound = video.sound(format, start, stop, call);
  if (!sound || sound->data.shape()[1] == 0) return;
  slot.sound = sound->data;
  slot.sound_offset = std::max(0LL, std::llround((sound->pts - start) * format.sample_rate));
}

/// Throws what befalls them all.
void read_together(const Settings& settings, SharedVideo& video, std::span<ClipJob* const> jobs,
                   int threads, const Stop& stop) {
  VideoView& view = video.open(stop);
  std::vector<Request> requests;
  std::vector<const ClipJob*> asked;
  for (const ClipJob* job : jobs) {
    const std::vector<Tensor> parts = job->part->claim(job->entry);
    if (parts.empty()) continue;
    view.ask(job->drawn->numbers, *job->recipes.front(), parts, requests);
    for (std::size_t back = 1; back < job->recipes.size(); ++back) {
      requests[requests.size() - back].recipe = job->recipes[job->recipes.size() - back].get();
    }
    asked.push_back(job);
  }
  Stop for_all = stop;
  if (const auto& timeout = settings.options.timeout) for_all.timeout = *timeout * jobs.size();
  const Forecast forecast = std::ranges::max(jobs, {}, &ClipJob::serial)->forecast;
  const std::vector<Outcome> outcomes = video.meet(requests, threads, forecast, for_all);
  std::span<const Outcome> left = outcomes;
  for (const ClipJob* job : asked) {
    attempt(settings, *job, [&] {
      job->slot().frames = video.run(stop, [&](Call& call) {
        Frames frames = view.report(job->drawn->numbers, left, call);
        if (const auto& format = settings.clips.audio) {
          add_sound(*format, frames, video, job->slot(), call);
        }
        return frames;
      });
    });
    left = left.subspan(job->drawn->numbers.size());
  }
}

}  // namespace

void read_jobs(const Settings& settings, ClipJobs& jobs, int threads, const Stop& stop) {
  SharedVideo& video = *jobs.front().video;
  std::vector<ClipJob*> all;
  for (ClipJob& job : jobs) all.push_back(&job);
  std::ranges::sort(all, {}, &ClipJob::serial);
  try {
    if (all.size() > 1) return read_together(settings, video, all, threads, stop);
  } catch (const std::exception&) {
    // Whether a clip is good must not depend on which others happened to be read with it, so each
    // is tried alone. What is not the file's fault is not tried again.
    const std::exception_ptr thrown = std::current_exception();
    if (!blames_the_source(thrown)) {
      for (const ClipJob* job : all) job->slot().failure = thrown;
      return;
    }
  }
  for (ClipJob* const& job : all) {
    if (!attempt(settings, *job, [&] { read_together(settings, video, {&job, 1}, 1, stop); })) {
      video.distrust();
    }
  }
}

bool attempt(const Settings& settings, const ClipJob& job, const std::function<void()>& work) {
  SlotRecord& slot = job.slot();
  try {
    work();
    return true;
  } catch (const Error& error) {
    if (settings.clips.on_error == OnError::Skip && blames_the_source(std::current_exception())) {
      slot.skipped = {slot.source, error, std::current_exception()};
    } else {
      slot.failure = std::current_exception();
    }
  } catch (const std::exception&) {
    slot.failure = std::current_exception();
  }
  return false;
}

}  // namespace surereel::detail::loader
