#include "tools/copy/stamp.h"

#include <fmt/core.h>

#include <cerrno>
#include <charconv>
#include <fstream>

#include "av/compat.h"
#include "base/checksum.h"
#include "stream/index_cache.h"
#include "stream/stream_index.h"
#include "surereel/error.h"
#include "write/source_checksum.h"

namespace surereel::detail {
namespace {

constexpr std::string_view kPreparedPrefix = "surereel copy ";
constexpr std::string_view kSealMark = ", seal ";
/// Whether a copy is up to date is asked at every run, so that reads no more than this.
constexpr std::int64_t kHeadBytes = 1 << 20;

struct Seal {
  /// The bytes that hold the seal itself.
  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::int64_t file_size = 0;
  std::uint64_t head = 0;
  std::uint64_t whole = 0;
  std::int64_t frames = 0;
  std::int64_t damaged = 0;

  [[nodiscard]] std::string text() const {
    return fmt::format("{:016x}{:016x}{:016x}{:016x}{:016x}{:016x}{:016x}", begin, end, file_size,
                       head, whole, frames, damaged);
  }
  /// All zero unless the text is one.
  static Seal parse(std::string_view text) {
    Seal seal;
    if (text.size() != seal.text().size()) return seal;
    auto read = [at = text.data()](auto&... fields) mutable {
      ((std::from_chars(at, at + 16, fields, 16), at += 16), ...);
    };
    read(seal.begin, seal.end, seal.file_size, seal.head, seal.whole, seal.frames, seal.damaged);
    return 0 < seal.begin && seal.begin < seal.end && seal.end <= seal.file_size ? seal : Seal();
  }

  [[nodiscard]] std::uint64_t checksum(ByteStore& file, std::int64_t length, Call& call) const {
    return checksum_of_bytes(
        file, {{0, std::min(begin, length)}, {end, std::min(file_size, length)}}, call);
  }
};

/// As they were asked for, so that a copy outlasts a change of defaults or of encoders.
std::string settings_text(const CopyOptions& copy, const Options& options, int format) {
  const int* const side = std::get_if<int>(&copy.size);
  std::string text = fmt::format(
      "{} {} {} {} {} {} {} {} {}", side != nullptr ? *side : 0, copy.crf.value_or(0),
      copy.gop.value_or(0), copy.fps.value_or(0), copy.tone_map.value_or(false), copy.audio,
      copy.sample_rate.value_or(0), copy.channels.value_or(0), copy.video.codec);
  for (const auto& [key, value] : copy.video.options) text += '\0' + key + '\0' + value;
  if (const Size* size = std::get_if<Size>(&copy.size)) {
    text += fmt::format(" size {} {} {}", size->height, size->width, static_cast<int>(copy.fit));
  }
  if (const auto& crop = copy.crop) {
    text += fmt::format(" crop {} {} {} {}", crop->top, crop->left, crop->height, crop->width);
  }
  if (copy.constant_rate) text += " constant";
  if (options.clock != ClockOrigin::File) text += " from start";
  if (format > 1 && copy.tone_map == false) text += " unmapped";
  return text;
}

std::string stamp_text(std::string_view kind, std::uint64_t source, const std::string& settings) {
  return fmt::format("surereel {}, source {:016x}, settings {:016x}", kind, source,
                     checksum_of(settings));
}

std::string comment_in(const av::Container& container) {
  const AVDictionaryEntry* comment =
      av_dict_get(container.context().metadata, "comment", nullptr, 0);
  return comment != nullptr ? comment->value : "";
}

/// A file that is where a copy goes.
struct ExistingFile {
  ExistingFile(const std::filesystem::path& path, Call& call) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) return;
    try {
      input = av::open_input(path, {}, call);
      stamp = comment_in(av::Container(input, call));
    } catch (const Error& error) {
      const ErrorCode code = error.code();
      if (code != ErrorCode::Format && code != ErrorCode::Unsupported && code != ErrorCode::Limit) {
        throw;
      }
    }
    const std::size_t mark = stamp.find(kSealMark);
    if (mark == std::string::npos) return;
    seal = Seal::parse(std::string_view(stamp).substr(mark + kSealMark.size()));
    stamp.resize(mark);
  }

  [[nodiscard]] bool has_its_head(Call& call) const {
    return input.size() == seal.file_size &&
           seal.checksum(*input.bytes, kHeadBytes, call) == seal.head;
  }

  av::Input input;
  std::string stamp;
  Seal seal;
};

/// Something else may have cut a copy of format 1 short, and its header would not say.
std::optional<std::int64_t> frames_if_whole(const av::Input& input, Call& call) {
  try {
    const av::Container container(input, call);
    for (AVStream* stream : container.streams()) {
      const int count = av::index_entry_count(*stream);
      const AVIndexEntry* last = count > 0 ? &av::index_entry(*stream, count - 1) : nullptr;
      if (last != nullptr && last->pos + last->size > input.size()) return std::nullopt;
    }
    const DecoderSettings settings{.threads = 1, .pixel_limit = Options().pixel_limit};
    const StreamIndex index({input, {"video"}, settings}, call);
    return index.table().truncated ? std::nullopt : std::optional(index.table().frame_count());
  } catch (const FormatError&) {
    return std::nullopt;
  }
}

}  // namespace

SourceHashes hashes_of(const av::Input& source, const Options& options, Call& call) {
  const Provenance from = provenance_of(source, 0, call);
  const std::string sampled =
      fmt::format("{} {} {} {} {}", from.file_size, from.modified_at, from.sample_checksum,
                  from.options_checksum, options.stream);
  const std::int64_t unwatched = from.modified_at == 0 ? from.file_size : 0;
  return {checksum_of(sampled),
          checksum_of(fmt::format("{} {} {}", sampled,
                                  checksum_of_bytes(*source.bytes, {{0, unwatched}}, call),
                                  checksum_of_linked_files(source, options, call)))};
}

Stamp stamp_for_prepare(const SourceHashes& source, const CopyOptions& copy,
                        const Options& options) {
  return {stamp_text("copy 2", source.format_2, settings_text(copy, options, 2)),
          stamp_text("copy 1", source.format_1, settings_text(copy, options, 1))};
}

Stamp stamp_for_cut(const SourceHashes& source, std::optional<double> start,
                    std::optional<double> end, const CopyOptions& copy, const Options& options) {
  return {stamp_text("cut 2", source.format_2,
                     fmt::format("{} {} {}", start.value_or(-HUGE_VAL), end.value_or(HUGE_VAL),
                                 settings_text(copy, options, 2)))};
}

std::string unsealed(const std::string& stamp) {
  return fmt::format("{}{}{}", stamp, kSealMark, Seal().text());
}

void seal(const std::filesystem::path& path, const std::string& stamp, CopyFacts facts,
          Call& call) {
  const StorePtr file = open_file_store(path, call);
  const std::string comment = unsealed(stamp);
  Seal seal{.file_size = file->size().value_or(0),
            .frames = facts.frames,
            .damaged = facts.damaged ? 1 : 0};
  // The comment is among the headers, and QuickTime has it twice, one soon after the other.
  constexpr std::int64_t kStep = 64 << 10;
  std::string window;
  std::size_t first = std::string::npos;
  for (; seal.begin < seal.file_size; seal.begin += kStep, call.check()) {
    window.resize(2 * kStep);
    window.resize(file->read_fully(seal.begin, std::as_writable_bytes(std::span(window)), call));
    if ((first = window.find(comment)) < kStep) break;
  }
  if (first >= kStep) throw UnsupportedError(call.source(), "its copy has no place for a comment");
  window = window.substr(first, window.rfind(comment) + comment.size() - first);
  seal.begin += static_cast<std::int64_t>(first);
  seal.end = seal.begin + std::ssize(window);
  seal.head = seal.checksum(*file, kHeadBytes, call);
  seal.whole = seal.checksum(*file, seal.file_size, call);
  for (std::size_t at = 0; (at = window.find(comment)) != std::string::npos;) {
    window.replace(at, comment.size(), fmt::format("{}{}{}", stamp, kSealMark, seal.text()));
  }
  std::fstream stream(path, std::ios::binary | std::ios::in | std::ios::out);
  if (!(stream.seekp(seal.begin) << window << std::flush)) throw_system_error(call.source(), errno);
}

std::string stamp_in(const av::Container& container) {
  const std::string comment = comment_in(container);
  return comment.starts_with(kPreparedPrefix) ? comment : "";
}

std::optional<std::int64_t> frames_if_up_to_date(const std::filesystem::path& path,
                                                 const Stamp& stamp, const Options& options,
                                                 Call& call) {
  const ExistingFile file(path, call);
  if (!file.stamp.empty() && file.stamp == stamp.format_1) return frames_if_whole(file.input, call);
  const bool refused = file.seal.damaged != 0 && options.on_damage == OnDamage::Raise;
  if (file.stamp != stamp.text || refused || !file.has_its_head(call)) return std::nullopt;
  return file.seal.frames;
}

void require_replaceable(const std::filesystem::path& path, Call& call) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return;
  const ExistingFile file(path, call);
  const char* what = "which prepare did not make";
  if (file.stamp.starts_with(kPreparedPrefix)) {
    const Seal& seal = file.seal;
    if (file.has_its_head(call) &&
        seal.checksum(*file.input.bytes, seal.file_size, call) == seal.whole) {
      return;
    }
    what = seal.file_size > 0 ? "which has been changed since prepare made it"
                              : "a copy by an earlier version that may have been edited since";
  }
  throw ReadError(call.source(),
                  fmt::format("its copy would replace {}, {}; delete that, or name another folder",
                              path.string(), what),
                  EEXIST);
}

}  // namespace surereel::detail
