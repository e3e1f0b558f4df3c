// Reads damaged copies of tests/data/cases in child processes, under caps on memory and time.
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <csignal>
#include <cstring>
#include <fstream>
#include <optional>
#include <thread>

#include "soak/exercise.h"
#include "surereel/probe.h"

namespace surereel::soak {
namespace {

/// A child is checked for leaks as it exits.
constexpr std::int64_t kFilesInAChild = 250;
constexpr int kMostProcessorSeconds = 30;
/// For a deadlock. It is generous, so that a busy machine raises no false alarm.
constexpr int kMostSeconds = 600;
constexpr std::int64_t kMostMegabytes = 1536;

/// In memory that the children share.
struct Progress {
  std::atomic<std::int64_t> number;
  Tally tally;
};

Sample file_number(std::int64_t number, const std::vector<Sample>& samples, Random& random) {
  random.seed(number);
  return damaged_copy(samples[number % samples.size()], random);
}

[[noreturn]] void run_child(std::int64_t end, const std::vector<Sample>& samples,
                            Progress& progress) {
  for (Random random; progress.number < end; ++progress.number) {
    const itimerval allowed{.it_value = {.tv_sec = kMostProcessorSeconds}};
    setitimer(ITIMER_PROF, &allowed, nullptr);
    alarm(kMostSeconds);
    exercise(file_number(progress.number, samples, random).bytes, random, progress.tally);
  }
  std::exit(0);
}

std::int64_t resident_megabytes(pid_t process) {
  std::int64_t mapped = 0;
  std::int64_t resident = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> mapped >> resident;
  return resident * getpagesize() >> 20;
}

/// What went wrong with the child, if anything.
std::optional<std::string> watch(pid_t child, std::int64_t& peak_megabytes) {
  int status = 0;
  bool too_large = false;
  while (waitpid(child, &status, WNOHANG) == 0) {
    const std::int64_t megabytes = resident_megabytes(child);
    peak_megabytes = std::max(peak_megabytes, megabytes);
    if (megabytes > kMostMegabytes) too_large = kill(child, SIGKILL) == 0;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  if (too_large) return fmt::format("it took over {} MB", kMostMegabytes);
  if (status == 0) return std::nullopt;
  if (!WIFSIGNALED(status)) return "a sanitizer reported";
  const int signal = WTERMSIG(status);
  return signal == SIGPROF || signal == SIGALRM ? "it hung" : strsignal(signal);
}

int soak(std::int64_t count, std::int64_t first) {
  set_ffmpeg_log_level("quiet");
  const std::vector<Sample> samples = load_samples(SUREREEL_CASES_DIR);
  void* shared =
      mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  Progress& progress = *new (shared) Progress{first, {}};
  std::int64_t failures = 0;
  std::int64_t peak_megabytes = 0;
  while (progress.number < first + count) {
    const std::int64_t start = progress.number;
    const std::int64_t end = std::min(start + kFilesInAChild, first + count);
    const pid_t child = fork();
    if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
    if (child == 0) run_child(end, samples, progress);
    const std::optional<std::string> fault = watch(child, peak_megabytes);
    if (!fault) continue;
    ++failures;
    if (progress.number == end) {
      fmt::print(stderr, "FAILED among files {} to {}: {}\n", start, end - 1, *fault);
      continue;
    }
    Random random;
    const std::int64_t number = progress.number++;
    const Sample file = file_number(number, samples, random);
    const std::string path = fmt::format("{}/soak-{}-{}", SUREREEL_BUILD_DIR, number, file.name);
    std::ofstream(path, std::ios::binary) << file.bytes;
    fmt::print(stderr, "FAILED on file {}: {}; it is kept as {}\n", number, *fault, path);
  }

  const Tally& tally = progress.tally;
  const auto errors = [&](ErrorCode code) { return tally.errors.at(static_cast<int>(code)); };
  fmt::print("{} damaged files, of which {} opened; {} frames, of which {} were flagged\n", count,
             tally.opened, tally.frames, tally.flagged);
  fmt::print("errors: {} format, {} unsupported, {} damage, {} limit\n", errors(ErrorCode::Format),
             errors(ErrorCode::Unsupported), errors(ErrorCode::Damage), errors(ErrorCode::Limit));
  fmt::print("peak memory {} MB; {} failures\n", peak_megabytes, failures);
  return failures == 0 ? 0 : 1;
}

bool parse_count(std::string_view text, std::int64_t& count) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  return error == std::errc() && end == text.end() && count >= 0 && count <= INT32_MAX;
}

}  // namespace
}  // namespace surereel::soak

int main(int argc, char** argv) {
  using surereel::soak::parse_count;
  std::int64_t count = 20'000;
  std::int64_t first = 0;
  if (argc > 3 || (argc > 1 && !parse_count(argv[1], count)) ||
      (argc > 2 && !parse_count(argv[2], first))) {
    fmt::print(stderr, "usage: soak [COUNT [FIRST]]\n");
    return 2;
  }
  return surereel::soak::soak(count, first);
}
