// The flags that fill in surereel::Options, made from the library's table of them.
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "api/option_table.h"
#include "api/storage_option.h"
#include "cli/flag_values.h"
#include "cli/flags.h"

namespace surereel::cli {
namespace {

using Text = std::string_view;

std::string flag_name(Text option) {
  if (option == "num_threads") return "--threads";
  if (option == "ffmpeg_options") return "--ffmpeg-option";
  if (option == "storage_options") return "--storage-option";
  std::string name = "--" + std::string(option);
  std::ranges::replace(name, '_', '-');
  return name;
}

std::string parse_video_stream(Text text) {
  if (text != "video" && !text.starts_with("video:")) throw_expected("video or video:N", text);
  return std::string(text);
}

/// Makes an option's flag, by the type of its field.
struct FlagMaker {
  std::string name;
  std::string help;
  int least;

  Flag parsed(const char* value, auto* field, auto parse) const {
    return value_flag(name, value, help, *field, parse);
  }
  template <class Integer>
  Flag integer(auto* field) const {
    return parsed("N", field, [from = least](Text text) {
      return static_cast<Integer>(parse_integer(text, from, std::numeric_limits<Integer>::max()));
    });
  }

  Flag operator()(int* field) const { return integer<int>(field); }
  Flag operator()(std::optional<int>* field) const { return integer<int>(field); }
  Flag operator()(std::int64_t* field) const { return integer<std::int64_t>(field); }
  Flag operator()(std::optional<Crop>* field) const { return parsed("T,L,H,W", field, parse_crop); }
  Flag operator()(Extent* field) const { return parsed("N|H,W", field, parse_extent); }
  Flag operator()(std::vector<float>* field) const { return parsed("R,G,B", field, parse_floats); }
  Flag operator()(std::string* field) const { return parsed("video:N", field, parse_video_stream); }
  Flag operator()(std::optional<std::filesystem::path>* field) const {
    return parsed("DIR", field, std::identity());
  }
  Flag operator()(std::optional<Seconds>* field) const {
    return parsed("SECONDS", field, [](Text text) { return Seconds(parse_amount(text)); });
  }
  Flag operator()(std::map<std::string, std::string>* field) const {
    return settings_flag(name, help, *field);
  }
  Flag operator()(StorageOptions* field) const {
    return {name, kSetting, help, [field](Text text) {
              const auto [key, value] = parse_setting(text);
              detail::set_storage_option(*field, key, value);
            }};
  }
  Flag operator()(bool* field) const {
    return switch_flag(*field ? "--no" + name.substr(1) : name, help, *field);
  }
  Flag operator()(std::optional<bool>* field) const {
    return {name, nullptr, help, [field](Text) { *field = true; }};
  }
  Flag operator()(const detail::OptionChoice& choice) const {
    std::vector<std::string> others(choice.words.begin(), choice.words.end() - 1);
    others.front() += " (default)";
    return {name, "NAME", fmt::format("{} or {}", fmt::join(others, ", "), choice.words.back()),
            [choice](Text text) { choice.choose(parse_choice(text, choice.words)); }};
  }
};

FlagGroup group_of(const char* title, const std::vector<detail::ReaderOption>& table) {
  FlagGroup group{title, {}};
  for (const auto& [name, field, help, least] : table) {
    group.flags.push_back(std::visit(FlagMaker{flag_name(name), std::string(help), least}, field));
    if (auto* const* choice = std::get_if<std::optional<bool>*>(&field)) {
      group.flags.push_back({"--no" + flag_name(name).substr(1), nullptr, "Never do so",
                             [off = *choice](Text) { *off = false; }});
    }
  }
  return group;
}

}  // namespace

FlagGroup picture_flags(Options& options) {
  return group_of("Picture", detail::picture_option_table(options.picture));
}

FlagGroup reading_flags(Options& options) {
  return group_of("Reading", detail::reading_option_table(options));
}

}  // namespace surereel::cli
