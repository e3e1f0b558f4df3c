// The flags that belong to one job.
#include "video_bench/flag_values.h"
#include "video_bench/flags.h"

namespace surereel::bench {
namespace {

constexpr int kMostRounds = 10'000;

void set_frames(Command& to, std::string_view text) { to.frames = parse_count(text); }

Flag json_flag() {
  return {"--json", nullptr, "Print JSON", [](Command& to, std::string_view) { to.json = true; }};
}

}  // namespace

FlagGroup doctor_flags() { return {"Options", {json_flag()}}; }

FlagGroup pattern_flags() {
  std::vector<Flag> flags{
      {"--pattern", "NAME", "stream (default), sample, random or reverse",
       [](Command& to, std::string_view text) {
         to.pattern = static_cast<Pattern>(parse_choice(text, kPatternNames));
       }},
      {"--frames", "N", "How many to deliver: all by default, or 32 for sample and random",
       set_frames},
      {"--tolerance", "SECONDS", "With sample: slack in which to pick cheaper frames",
       [](Command& to, std::string_view text) { to.tolerance = parse_amount(text); }},
      {"--seed", "N", "With random: picks the frames",
       [](Command& to, std::string_view text) {
         to.seed = static_cast<std::uint32_t>(parse_integer(text, 0, UINT32_MAX));
       }},
  };
  return {"Work", std::move(flags), true};
}

FlagGroup result_flags() {
  std::vector<Flag> flags{
      {"--rounds", "N", "By default 5, or as many as start within 10 seconds",
       [](Command& to, std::string_view text) {
         to.rounds = static_cast<int>(parse_integer(text, 1, kMostRounds));
       }},
      {"--verify", nullptr, "Add a checksum of the pixels, for compare",
       [](Command& to, std::string_view) { to.verify = true; }},
      json_flag(),
  };
  return {"Results", std::move(flags)};
}

FlagGroup compare_flags() {
  std::vector<Flag> flags{
      {"--threshold", "PERCENT", "The least change in speed that counts (default 5)",
       [](Command& to, std::string_view text) { to.threshold = parse_amount(text); }},
  };
  return {"Options", std::move(flags)};
}

FlagGroup sheet_flags() {
  std::vector<Flag> flags{
      {"-o,--output", "OUT.png", "Where to write it",
       [](Command& to, std::string_view text) { to.output = text; }},
      {"--frames", "N", "How many to show (default 16)", set_frames},
      {"--columns", "N", "By default, enough to fill about 1,000 pixels",
       [](Command& to, std::string_view text) { to.columns = parse_count(text); }},
      {"--tile-size", "N", "The longer side of each picture (default 240)",
       [](Command& to, std::string_view text) { to.tile_size = parse_count(text); }},
  };
  return {"Sheet", std::move(flags)};
}

}  // namespace surereel::bench
