#include "loader/work_queue.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace surereel::detail::loader {

void WorkQueue::add(ClipJob job) {
  File& file = files_[job.video.get()];
  if (!file.video) {
    file.video = job.video;
  } else if (std::erase_if(idle_, [&](const auto& idle) { return idle.first == &file; }) > 0) {
    file.in_use = true;
    ++in_use_;
  }
  job.serial = serials_++;
  queue_plan(file, std::move(job));
}

void WorkQueue::queue_plan(File& file, ClipJob job) {
  if (!file.plan) {
    file.plan = job.serial;
    waiting_[job.serial] = {&file};
  } else if (job.serial < *file.plan) {
    waiting_[job.serial] = std::move(waiting_.extract(*file.plan).mapped());
    file.plan = job.serial;
  }
  waiting_[*file.plan].jobs.push_back(std::move(job));
}

void WorkQueue::make_due(std::int64_t jobs) {
  due_ = jobs;
  while (!early_.empty() && early_.begin()->first < due_) {
    ClipJob job = std::move(early_.extract(early_.begin()).mapped());
    File& file = files_.at(job.video.get());
    --file.held;
    queue_read(file, std::move(job));
  }
}

bool WorkQueue::can_start(const Task& task, Role role) const {
  const File& file = *task.file;
  const bool opens = !task.gops && file.video->is_remote();
  if (file.planning || (role == Role::Opener) != opens) return false;
  // A file that waits, for another or for a later batch, must not keep out one that is needed now.
  const std::int64_t held = std::ssize(parked_) + std::ssize(early_);
  if (!task.gops) return file.in_use || in_use_ < most_in_use_ + held;
  const auto is_shared = [gops = *task.gops](const Gops& other) {
    return other.first <= gops.last && gops.first <= other.last;
  };
  // Jobs that are yet to be planned may want the same GOPs.
  return !file.plan && !(task.follows && std::ranges::any_of(file.reading, is_shared));
}

std::optional<WorkQueue::Task> WorkQueue::take(Role role) {
  const auto found = std::ranges::find_if(
      waiting_, [&](const auto& entry) { return can_start(entry.second, role); });
  if (found == waiting_.end()) return std::nullopt;
  Task task = std::move(waiting_.extract(found).mapped());
  File& file = *task.file;
  if (task.gops) {
    file.reads.erase(task.gops->first);
    file.reading.push_back(*task.gops);
  } else {
    task.jobs.sort([](const ClipJob& a, const ClipJob& b) { return a.serial < b.serial; });
    file.plan.reset();
    file.planning = true;
    ++plans_in_hand_;
    if (!std::exchange(file.in_use, true)) ++in_use_;
  }
  return task;
}

WorkQueue::Ended WorkQueue::finish(Task task) {
  File& file = *task.file;
  Ended ended;
  if (task.gops) {
    file.reading.erase(std::ranges::find(file.reading, *task.gops));
    ended.jobs = std::move(task.jobs);
  } else {
    file.planning = false;
    --plans_in_hand_;
    for (ClipJob& job : task.jobs) {
      if (job.stage == ClipJob::Stage::Ended) {
        ended.jobs.push_back(std::move(job));
      } else if (job.stage == ClipJob::Stage::AwaitsDraw) {
        parked_.push_back(std::move(job));
        ++file.held;
      } else if (job.serial >= due_) {
        early_.emplace(job.serial, std::move(job));
        ++file.held;
      } else {
        queue_read(file, std::move(job));
      }
    }
    for (auto job = parked_.begin(); job != parked_.end();) {
      if (!job->draw->is_settled()) {
        ++job;
        continue;
      }
      File& its_file = files_.at(job->video.get());
      --its_file.held;
      queue_plan(its_file, std::move(*job));
      job = parked_.erase(job);
    }
  }
  const bool has_reads = file.held > 0 || !file.reads.empty() || !file.reading.empty();
  if (!file.plan && !file.planning && !has_reads) retire(file, ended);
  return ended;
}

void WorkQueue::queue_read(File& file, ClipJob job) {
  const auto [first, last] = std::ranges::minmax(job.drawn->numbers);
  Gops gops{file.video->table().gop_of(first), file.video->table().gop_of(last)};
  std::int64_t serial = job.serial;
  const bool follows = job.forecast.continues;
  ClipJobs jobs;
  jobs.push_back(std::move(job));
  // Those that wait have no GOP in common, so the ones that this joins are side by side.
  for (auto after = file.reads.upper_bound(gops.last); after != file.reads.begin();) {
    const auto before = std::prev(after);
    Task& joined = waiting_.at(before->second);
    const Gops theirs = joined.gops.value_or(Gops{});
    if (theirs.last < gops.first) break;
    gops = {std::min(gops.first, theirs.first), std::max(gops.last, theirs.last)};
    serial = std::min(serial, before->second);
    jobs.splice(jobs.begin(), joined.jobs);
    waiting_.erase(before->second);
    file.reads.erase(before);
  }
  file.reads[gops.first] = serial;
  waiting_[serial] = {&file, std::move(jobs), gops, follows};
}

void WorkQueue::retire(File& file, Ended& ended) {
  const auto close = [&](File& unwanted) {
    files_.erase(ended.videos.emplace_back(std::move(unwanted.video)).get());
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
