#include "loader/work_queue.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace surereel::detail::loader {

void WorkQueue::add(ClipJob job) {
  std::string identity = identity_of(job.clip.source);
  File& file = files_[identity];
  if (!file.video) {
    file = {std::move(identity),
            std::make_unique<SharedVideo>(settings_, job.clip.source, commons_),
            is_remote(job.clip.source)};
  } else if (std::erase_if(idle_, [&](const auto& idle) { return idle.first == &file; }) > 0) {
    file.in_use = true;
    ++in_use_;
  }
  job.serial = serials_++;
  if (!file.plan) {
    file.plan = job.serial;
    waiting_[job.serial] = {&file, file.video.get()};
  }
  waiting_[*file.plan].jobs.push_back(std::move(job));
}

void WorkQueue::make_due(std::int64_t jobs) {
  due_ = jobs;
  while (!early_.empty() && early_.begin()->first < due_) {
    auto [file, job] = std::move(early_.extract(early_.begin()).mapped());
    --file->early;
    queue_read(*file, std::move(job));
  }
}

bool WorkQueue::can_start(const Errand& errand, Crew crew) const {
  const File& file = *errand.file;
  if (file.planning || (crew == Crew::Openers) != (file.remote && !errand.gops)) return false;
  // A file that waits for a later batch must not keep out one that is needed now.
  if (!errand.gops) return file.in_use || in_use_ < most_in_use_ + std::ssize(early_);
  const auto is_shared = [gops = *errand.gops](const Gops& other) {
    return other.first <= gops.last && gops.first <= other.last;
  };
  // Jobs that are yet to be planned may want the same GOPs.
  return !file.plan && !(errand.follows && std::ranges::any_of(file.reading, is_shared));
}

std::optional<WorkQueue::Errand> WorkQueue::take(Crew crew) {
  const auto found = std::ranges::find_if(
      waiting_, [&](const auto& entry) { return can_start(entry.second, crew); });
  if (found == waiting_.end()) return std::nullopt;
  Errand errand = std::move(waiting_.extract(found).mapped());
  File& file = *errand.file;
  if (errand.gops) {
    file.reads.erase(errand.gops->first);
    file.reading.push_back(*errand.gops);
  } else {
    file.plan.reset();
    file.planning = true;
    ++plans_in_hand_;
    if (!std::exchange(file.in_use, true)) ++in_use_;
  }
  return errand;
}

WorkQueue::Ended WorkQueue::finish(Errand errand) {
  File& file = *errand.file;
  Ended ended;
  if (errand.gops) {
    file.reading.erase(std::ranges::find(file.reading, *errand.gops));
    ended.jobs = std::move(errand.jobs);
  } else {
    file.planning = false;
    --plans_in_hand_;
    while (!errand.jobs.empty()) {
      ClipJobs job;
      job.splice(job.end(), errand.jobs, errand.jobs.begin());
      if (job.front().numbers.empty()) {
        ended.jobs.splice(ended.jobs.end(), job);
      } else if (const std::int64_t serial = job.front().serial; serial >= due_) {
        early_[serial] = {&file, std::move(job)};
        ++file.early;
      } else {
        queue_read(file, std::move(job));
      }
    }
  }
  const bool has_reads = file.early > 0 || !file.reads.empty() || !file.reading.empty();
  if (!file.plan && !file.planning && !has_reads) rest(file, ended);
  return ended;
}

void WorkQueue::queue_read(File& file, ClipJobs job) {
  const auto [first, last] = std::ranges::minmax(job.front().numbers);
  Gops gops{file.video->table().gop_of(first), file.video->table().gop_of(last)};
  std::int64_t serial = job.front().serial;
  const bool follows = job.front().forecast.continues;
  // Those that wait have no GOP in common, so the ones that this joins are side by side.
  for (auto after = file.reads.upper_bound(gops.last); after != file.reads.begin();) {
    const auto before = std::prev(after);
    Errand& joined = waiting_.at(before->second);
    const Gops theirs = joined.gops.value_or(Gops{});
    if (theirs.last < gops.first) break;
    gops = {std::min(gops.first, theirs.first), std::max(gops.last, theirs.last)};
    serial = std::min(serial, before->second);
    job.splice(job.begin(), joined.jobs);
    waiting_.erase(before->second);
    file.reads.erase(before);
  }
  file.reads[gops.first] = serial;
  waiting_[serial] = {&file, file.video.get(), std::move(job), gops, follows};
}

void WorkQueue::rest(File& file, Ended& ended) {
  const auto close = [&](File& unwanted) {
    ended.videos.push_back(std::move(unwanted.video));
    files_.erase(files_.find(unwanted.identity));
  };
  file.in_use = false;
  --in_use_;
  const std::optional<std::size_t> bytes = file.video->idle_bytes();
  if (!bytes) return close(file);
  idle_.emplace_back(&file, *bytes);
  const auto idle_bytes = [&] {
    const auto add = [](std::size_t sum, const auto& idle) { return sum + idle.second; };
    return std::accumulate(idle_.begin(), idle_.end(), std::size_t{0}, add);
  };
  while (idle_.size() > kSpareFiles || (idle_.size() > 1 && idle_bytes() > kMostIdleBytes)) {
    close(*idle_.front().first);
    idle_.pop_front();
  }
}

}  // namespace surereel::detail::loader
