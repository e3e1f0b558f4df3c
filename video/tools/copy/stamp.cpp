#include "tools/copy/stamp.h"

#include <fmt/core.h>

#include "av/compat.h"
#include "index/saved_table.h"
#include "stream/index_cache.h"
#include "stream/stream_index.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

constexpr std::string_view kStampPrefix = "surereel copy ";
/// A copy of another format is made again, so it goes up only when copies ought to be.
constexpr int kStampFormat = 1;

}  // namespace

std::string stamp_for(const av::Input& source, const CopyOptions& copy, const Options& options,
                      Call& call) {
  const Provenance from = provenance_of(source, 0, call);
  const std::string content =
      fmt::format("{} {} {} {} {}", from.file_size, from.modified_at, from.sample_checksum,
                  from.options_checksum, options.stream);
  // As they were asked for, so that a copy outlasts a change of defaults or of encoders.
  std::string settings =
      fmt::format("{} {} {} {} {} {} {} {} {}", copy.size.value_or(0), copy.crf.value_or(0),
                  copy.gop.value_or(0), copy.fps.value_or(0), copy.tone_map, copy.audio,
                  copy.sample_rate.value_or(0), copy.channels.value_or(0), copy.video.codec);
  for (const auto& [key, value] : copy.video.options) settings += '\0' + key + '\0' + value;
  return fmt::format("{}{}, source {:016x}, settings {:016x}", kStampPrefix, kStampFormat,
                     checksum_of(content), checksum_of(settings));
}

std::string stamp_in(const av::Container& container) {
  const AVDictionaryEntry* comment =
      av_dict_get(container.context().metadata, "comment", nullptr, 0);
  const bool ours =
      comment != nullptr && std::string_view(comment->value).starts_with(kStampPrefix);
  return ours ? comment->value : "";
}

std::optional<ExistingVideo> inspect_existing(const std::filesystem::path& path, Call& call) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  std::optional<ExistingVideo> existing;
  try {
    const Options options;
    const av::Input input = av::open_input(path, options, call);
    const auto choice = av::StreamChoice::parse("video");
    const av::Demuxer demuxer(input, choice, av::Probing::IfNeeded, options.pixel_limit, call);
    existing = ExistingVideo{stamp_in(demuxer.container())};
    if (existing->stamp.empty()) return existing;
    // Something else may have cut it short since, and its header would not say.
    const StreamIndex index({input, choice, {.threads = 1, .pixel_limit = options.pixel_limit}},
                            call);
    existing->whole = !index.table().truncated;
    for (AVStream* stream : demuxer.container().streams()) {
      const int count = av::index_entry_count(*stream);
      const AVIndexEntry* last = count > 0 ? &av::index_entry(*stream, count - 1) : nullptr;
      if (last != nullptr && last->pos + last->size > input.size()) existing->whole = false;
    }
  } catch (const FormatError&) {
  }
  return existing;
}

}  // namespace surereel::detail
