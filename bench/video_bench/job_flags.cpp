// The flags that belong to one job.
#include <array>

#include "video_bench/flag_values.h"
#include "video_bench/flags.h"

namespace surereel::bench {
namespace {

constexpr int kMostRounds = 10'000;

void set_frames(Command& to, std::string_view text) { to.frames = parse_count(text); }

constexpr Flag kJsonFlag = {"--json", nullptr, "Print JSON",
                            [](Command& to, std::string_view) { to.json = true; }};

constexpr auto kPatternFlags = std::to_array<Flag>({
    {"--pattern", "NAME", "stream (default), sample, random or reverse",
     [](Command& to, std::string_view text) {
       const auto named = [](Pattern pattern) { return std::pair(name_of(pattern), pattern); };
       using enum Pattern;
       to.pattern = parse_choice<Pattern>(
           text, {named(Stream), named(Sample), named(Random), named(Reverse)});
     }},
    {"--frames", "N", "How many to deliver: all by default, or 32 for sample and random",
     set_frames},
    {"--tolerance", "SECONDS", "With sample: slack in which to pick cheaper frames",
     [](Command& to, std::string_view text) { to.tolerance = parse_amount(text); }},
    {"--seed", "N", "With random: picks the frames",
     [](Command& to, std::string_view text) {
       to.seed = static_cast<std::uint32_t>(parse_integer(text, 0, UINT32_MAX));
     }},
});

constexpr auto kResultFlags = std::to_array<Flag>({
    {"--rounds", "N", "By default 5, or as many as start within 10 seconds",
     [](Command& to, std::string_view text) {
       to.rounds = static_cast<int>(parse_integer(text, 1, kMostRounds));
     }},
    {"--verify", nullptr, "Add a checksum of the pixels, for compare",
     [](Command& to, std::string_view) { to.verify = true; }},
    kJsonFlag,
});

constexpr auto kCompareFlags = std::to_array<Flag>({
    {"--threshold", "PERCENT", "The least change in speed that counts (default 5)",
     [](Command& to, std::string_view text) { to.threshold = parse_amount(text); }},
});

constexpr auto kSheetFlags = std::to_array<Flag>({
    {"-o,--output", "OUT.png", "Where to write it",
     [](Command& to, std::string_view text) { to.output = text; }},
    {"--frames", "N", "How many to show (default 16)", set_frames},
    {"--columns", "N", "By default, enough to fill about 1,000 pixels",
     [](Command& to, std::string_view text) { to.columns = parse_count(text); }},
    {"--tile-size", "N", "The longer side of each picture (default 240)",
     [](Command& to, std::string_view text) { to.tile_size = parse_count(text); }},
});

}  // namespace

FlagGroup pattern_flags() { return {"Work", kPatternFlags, true}; }
FlagGroup result_flags() { return {"Results", kResultFlags}; }
FlagGroup doctor_flags() { return {"Options", {&kJsonFlag, 1}}; }
FlagGroup compare_flags() { return {"Options", kCompareFlags}; }
FlagGroup sheet_flags() { return {"Sheet", kSheetFlags}; }

}  // namespace surereel::bench
