#include "tools/batch.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

#include "base/finally.h"
#include "os/threads.h"

namespace surereel::detail {
namespace {

constexpr int kMostJobs = 1024;

struct EndedFile {
  std::size_t file;
  std::vector<Warning> warnings{};
  std::exception_ptr failure{};
};

class BatchRun {
 public:
  BatchRun(const FileBatch& batch, const Options& options) : batch_(batch), options_(options) {}

  void run(Call& call) {
    weigh_files(call);
    const int wanted = batch_.jobs > 0 ? batch_.jobs : usable_cores();
    jobs_ = static_cast<int>(std::min<std::size_t>(wanted, batch_.files.size()));
    std::vector<std::jthread> workers;
    const Finally cancel([this] { cancelled_.request_stop(); });
    workers.reserve(jobs_);
    for (int job = 0; job < jobs_; ++job) workers.emplace_back([this] { work(); });
    for (std::size_t told = 0; told < batch_.files.size();) {
      call.check();
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, Call::kWaitSlice, [this] { return !ended_.empty(); });
      const std::vector<EndedFile> ended = std::exchange(ended_, {});
      const double share = std::min(done_weight_ / whole_weight_, 1.0);
      lock.unlock();
      for (const EndedFile& each : ended) tell(each);
      told += ended.size();
      if (batch_.on_progress) batch_.on_progress(told == batch_.files.size() ? 1 : share);
    }
  }

 private:
  void weigh_files(Call& call) {
    for (const std::filesystem::path& file : batch_.files) {
      call.check();
      std::error_code unknown;
      const std::uintmax_t bytes = batch_.on_progress ? file_size(file, unknown) : 0;
      weights_.push_back(1 + (unknown ? 0 : static_cast<double>(bytes)));
    }
    whole_weight_ = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  }

  void tell(const EndedFile& ended) const {
    if (options_.on_warning) std::ranges::for_each(ended.warnings, options_.on_warning);
    if (ended.failure) std::rethrow_exception(ended.failure);
    if (batch_.on_file) batch_.on_file(ended.file);
  }

  void work() {
    const Stop stop{.token = cancelled_.get_token()};
    for (std::size_t file = next_++; file < batch_.files.size() && !stop.token.stop_requested();
         file = next_++) {
      EndedFile ended{file};
      const auto advance = [&, reached = 0.0](double share) mutable {
        const std::scoped_lock lock(mutex_);
        done_weight_ += weights_[file] * (share - std::exchange(reached, share));
      };
      try {
        const std::function<void(double)> on_progress = advance;
        Options options = options_;
        if (options.num_threads == 0) options.num_threads = threads_for_a_file();
        options.on_warning = [&](const Warning& warning) { ended.warnings.push_back(warning); };
        batch_.work({file, options, stop, on_progress});
        on_progress(1);
      } catch (...) {
        ended.failure = std::current_exception();
      }
      const std::scoped_lock lock(mutex_);
      ended_.push_back(std::move(ended));
      changed_.notify_one();
    }
  }

  /// 0 leaves a lone file to the process's budget.
  [[nodiscard]] int threads_for_a_file() const {
    return jobs_ == 1 ? 0 : std::clamp(usable_cores() / jobs_, 1, 16);
  }

  const FileBatch& batch_;
  const Options& options_;
  int jobs_ = 0;
  std::vector<double> weights_;
  double whole_weight_ = 0;
  std::atomic<std::size_t> next_ = 0;
  std::stop_source cancelled_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<EndedFile> ended_;
  double done_weight_ = 0;
};

}  // namespace

void run_batch(const FileBatch& batch, const Options& options, const Stop& stop) {
  if (batch.jobs < 0 || batch.jobs > kMostJobs) {
    throw std::invalid_argument("jobs must be from 0 to " + std::to_string(kMostJobs));
  }
  const std::string name = "the batch";
  const Options untimed;
  Counters counters;
  Call call(name, untimed, stop, counters);
  BatchRun(batch, options).run(call);
}

}  // namespace surereel::detail
