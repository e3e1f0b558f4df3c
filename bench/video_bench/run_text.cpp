#include <fmt/core.h>

#include "base/printable.h"
#include "video_bench/run.h"

namespace surereel::bench {
namespace {

struct Figure {
  const char* label;
  std::optional<double> (*of)(const Rounds&, Size);
};

using Cell = std::optional<double>;
constexpr auto kFigures = std::to_array<Figure>({
    {"frames/s", [](const Rounds& rounds, Size) { return Cell(rounds.frames_per_second()); }},
    {"megapixels/s",
     [](const Rounds& rounds, Size size) { return rounds.megapixels_per_second(size); }},
    {"first frame, ms",
     [](const Rounds& rounds, Size) { return Cell(rounds.best.first_frame_seconds * 1e3); }},
    {"all frames, ms", [](const Rounds& rounds, Size) { return Cell(rounds.best.seconds * 1e3); }},
    {"spread, %",
     [](const Rounds& rounds, Size) {
       return rounds.seconds.size() > 1 ? Cell(spread_of(rounds.seconds) * 100) : Cell();
     }},
    {"peak memory, MB",
     [](const Rounds& rounds, Size) {
       return Cell(static_cast<double>(rounds.best.peak_bytes) / 1e6);
     }},
});

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string heading(const Run& run, const Plan& plan) {
  const Subject& subject = run.ours.best.subject;
  std::string text = fmt::format("{}: {}", detail::printable(run.file), subject.codec.data());
  if (subject.size != Size())
    text += fmt::format(" {}x{}", subject.size.width, subject.size.height);
  const auto [first, second, third] = subject.shape;
  text += third > 0
              ? fmt::format(" to {} ({}, {}, {})\n", name_of(subject.dtype), first, second, third)
              : fmt::format(" to {} planes\n", name_of(subject.dtype));
  return text + fmt::format("{} of {}, {}, best of {}\n", name_of(plan.pattern),
                            counted(run.ours.best.frames, "frame"), counted(run.threads, "thread"),
                            counted(std::ssize(run.ours.seconds), "round"));
}

std::string table(const Run& run) {
  std::string text =
      fmt::format("{:18}{:>12}{}\n", "", "surereel", run.bare ? "   bare decode" : "");
  const Size size = run.ours.best.subject.size;
  for (const Figure& figure : kFigures) {
    const Cell ours = figure.of(run.ours, size);
    if (!ours) continue;
    text += fmt::format("  {:16}{:12.1f}", figure.label, *ours);
    if (const Cell bare = run.bare ? figure.of(*run.bare, size) : Cell()) {
      text += fmt::format("{:14.1f}", *bare);
    }
    text += '\n';
  }
  return text;
}

}  // namespace

std::string to_text(const Run& run, const Plan& plan) {
  std::string text = heading(run, plan) + '\n' + table(run) + '\n';
  if (run.bare) {
    text += fmt::format("  Time: {:.2f} times a bare decode{}\n",
                        run.bare->frames_per_second() / run.ours.frames_per_second(),
                        plan.pattern == Pattern::Stream ? "" : " of as many frames in a row");
  }
  const CpuShares cpu = cpu_shares(run.ours.best);
  const double percent = 100 / run.ours.best.cpu_seconds;
  text += fmt::format("  CPU:  {:.0f}% opening, {:.0f}% reading and decoding, {:.0f}% converting\n",
                      cpu.opening * percent, cpu.decoding * percent, cpu.converting * percent);
  const Stats& stats = run.ours.best.stats;
  text += fmt::format(
      "  Work: {:.2f} frames decoded for each delivered, {} skipped, {}, {:.1f} MB read\n",
      run.decoded_per_delivered(), stats.frames_skipped, counted(stats.seeks, "seek"),
      static_cast<double>(stats.bytes_read) / 1e6);
  if (run.pixel_checksum)
    text += fmt::format("  Pixel checksum: {}\n", to_hex(*run.pixel_checksum));
  return text;
}

}  // namespace surereel::bench
