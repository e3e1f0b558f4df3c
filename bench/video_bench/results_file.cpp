#include "video_bench/results_file.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <cstdio>
#include <nlohmann/json.hpp>

#include "cli/status.h"
#include "os/threads.h"
#include "surereel/probe.h"

namespace surereel::bench {
namespace {

using Json = nlohmann::ordered_json;

/// Goes up when a field is removed or changes its meaning.
constexpr int kResultsFormat = 1;
/// Far deeper than we write, and shallow enough to walk by recursion.
constexpr int kDeepestJson = 16;

Json json_of(const std::optional<Digest>& digest) {
  return digest ? Json(to_hex(*digest)) : Json();
}

Json json_of(const Rounds& rounds, Size size) {
  const std::optional<double> megapixels = rounds.megapixels_per_second(size);
  return {{"frames", rounds.best.frames},
          {"seconds", rounds.seconds},
          {"frames_per_second", rounds.frames_per_second()},
          {"megapixels_per_second", megapixels ? Json(*megapixels) : Json()},
          {"first_frame_seconds", rounds.best.first_frame_seconds},
          {"peak_bytes", rounds.best.peak_bytes}};
}

Json json_of(const Run& run) {
  if (run.error) return {{"file", run.file}, {"error", *run.error}};
  const Subject& subject = run.ours.best.subject;
  const Stats& stats = run.ours.best.stats;
  const CpuShares cpu = cpu_shares(run.ours.best);
  Shape shape(subject.shape.begin(), subject.shape.end());
  std::erase(shape, 0);
  const auto side = [](int pixels) { return pixels > 0 ? Json(pixels) : Json(); };
  return {{"file", run.file},
          {"error", nullptr},
          {"codec", subject.codec.data()},
          {"height", side(subject.size.height)},
          {"width", side(subject.size.width)},
          {"dtype", name_of(subject.dtype)},
          {"shape", shape},
          {"threads", run.threads},
          {"surereel", json_of(run.ours, subject.size)},
          {"bare", run.bare ? json_of(*run.bare, subject.size) : Json()},
          {"cpu_seconds",
           {{"opening", cpu.opening}, {"decoding", cpu.decoding}, {"converting", cpu.converting}}},
          {"decoded_per_delivered", run.decoded_per_delivered()},
          {"stats",
           {{"packets_read", stats.packets_read},
            {"frames_decoded", stats.frames_decoded},
            {"frames_skipped", stats.frames_skipped},
            {"seeks", stats.seeks},
            {"bytes_read", stats.bytes_read}}},
          {"pixel_checksum", json_of(run.pixel_checksum)},
          {"file_checksum", json_of(run.file_checksum)},
          {"warnings", run.warnings}};
}

Json json_of_stack() {
  Json stack = Json::parse(to_json(probe()));
  utsname system{};
  uname(&system);
  stack["system"] = {
      {"kernel", system.release}, {"cores", detail::usable_cores()}, {"compiler", __VERSION__}};
  return stack;
}

std::string words_of(const Json& value) {
  if (value.is_object()) return value.value("id", "");  // a finding
  if (!value.is_array()) return value.is_string() ? value.get<std::string>() : value.dump();
  std::string words;
  for (const Json& item : value) words.append(words.empty() ? "" : " ").append(words_of(item));
  return words;
}

void flatten(const Json& object, const std::string& prefix, Properties& into) {
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    if (value.is_object()) {
      flatten(value, prefix + key + '.', into);
    } else if (!value.is_null()) {
      into[prefix + key] = words_of(value);
    }
  }
}

/// A tool that drops nulls leaves the same results.
bool holds(const Json& object, const char* key) {
  return object.contains(key) && !object[key].is_null();
}

std::optional<std::string> text_at(const Json& object, const char* key) {
  return holds(object, key) ? std::optional(object[key].get<std::string>()) : std::nullopt;
}

double positive(const Json& value, const char* name) {
  if (value.is_number() && value.get<double>() > 0) return value.get<double>();
  throw std::runtime_error(
      fmt::format("\"{}\" holds {:.40}, not a positive number", name, value.dump()));
}

std::vector<double> seconds_a_frame(const Json& rounds) {
  const double frames = positive(rounds.at("frames"), "frames");
  std::vector<double> times;
  for (const Json& time : rounds.at("seconds")) times.push_back(positive(time, "seconds") / frames);
  if (times.empty()) throw std::runtime_error("\"seconds\" is empty");
  return times;
}

SavedRun saved_run(const Json& json) {
  SavedRun run{.file = json.at("file").get<std::string>(), .error = text_at(json, "error")};
  if (run.error) return run;
  run.seconds_a_frame = seconds_a_frame(json.at("surereel"));
  if (holds(json, "bare")) run.bare_seconds_a_frame = seconds_a_frame(json["bare"]);
  run.peak_bytes = positive(json["surereel"].at("peak_bytes"), "peak_bytes");
  run.pixel_checksum = text_at(json, "pixel_checksum");
  run.file_checksum = text_at(json, "file_checksum");
  return run;
}

SavedResults read_results(std::FILE* file) {
  const Json json = Json::parse(file, [](int depth, Json::parse_event_t, Json&) {
    return depth < kDeepestJson ? true : throw std::runtime_error("it is nested too deeply");
  });
  if (json.at("format") != kResultsFormat) {
    throw std::runtime_error(fmt::format("its format is {:.40}, and this version reads format {}",
                                         json["format"].dump(), kResultsFormat));
  }
  SavedResults results;
  for (const Json& run : json.at("runs").get_ref<const Json::array_t&>())
    results.runs.push_back(saved_run(run));
  flatten(json.at("stack"), "", results.stack);
  flatten(json.at("settings"), "--", results.settings);
  return results;
}

}  // namespace

std::string to_json(const std::vector<Run>& runs, const Plan& plan) {
  Json json = {{"format", kResultsFormat},
               {"stack", json_of_stack()},
               {"settings", plan.settings},
               {"runs", Json::array()}};
  json["settings"]["pattern"] = name_of(plan.pattern);
  for (const Run& run : runs) json["runs"].push_back(json_of(run));
  // A file's name need not be UTF-8. ASCII output is also safe on a terminal.
  return json.dump(2, ' ', true, Json::error_handler_t::replace);
}

SavedResults load_results(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "re"),
                                                             std::fclose);
  if (!file) throw std::system_error(errno, std::generic_category(), path);
  try {
    return read_results(file.get());
  } catch (const std::exception& error) {
    if (std::ferror(file.get()) != 0) throw std::system_error(errno, std::generic_category(), path);
    std::string_view cause = error.what();
    if (cause.starts_with("[json.exception")) cause.remove_prefix(cause.find(' ') + 1);
    throw cli::Failure(
        cli::Status::BadFile,
        fmt::format("{}: not the UTF-8 output of video-bench --json: {}", path, cause));
  }
}

}  // namespace surereel::bench
