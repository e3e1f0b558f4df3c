#include "stream/index_cache.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <mutex>
#include <regex>
#include <sstream>

#include "base/per_process.h"
#include "os/staged_file.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

namespace fs = std::filesystem;

std::uint64_t sample_checksum_of(const av::Input& input, Call& call) {
  const std::int64_t size = input.size().value_or(0);
  const std::int64_t length = std::min<std::int64_t>(size, 16 << 10);
  std::string sample(3 * length, '\0');
  std::array<ByteExtent, 3> parts{};
  for (std::int64_t part = 0; part < 3; ++part) {
    const std::int64_t begin = (size - length) * part / 2;
    parts.at(part) = {begin, begin + length};
  }
  const std::vector<ByteHold> held = hold_together(*input.bytes, parts, call);
  for (std::span into = std::as_writable_bytes(std::span(sample)); const ByteExtent& part : parts) {
    input.bytes->read_fully(part.begin, into.first(length), call);
    into = into.subspan(length);
  }
  return checksum_of(sample);
}

std::optional<SavedTable> read_entry(const fs::path& path, const Provenance& provenance) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  std::optional<SavedTable> saved = decode_table(bytes.view());
  return saved && saved->provenance == provenance ? std::move(saved) : std::nullopt;
}

/// Listing a folder at every store would take time quadratic in its size, so a process does it
/// once an hour.
bool is_due_for_sweeping(const fs::path& folder) {
  struct Sweeps {
    std::mutex mutex;
    std::map<fs::path, std::chrono::steady_clock::time_point> due;
  };
  auto& sweeps = process_wide<Sweeps>();
  const std::scoped_lock lock(sweeps.mutex);
  const auto now = std::chrono::steady_clock::now();
  auto& due = sweeps.due.try_emplace(folder, now).first->second;
  if (now < due) return false;
  due = now + std::chrono::hours(1);
  return true;
}

/// No live writer takes an hour over one entry.
void remove_dead_drafts(const fs::path& folder) {
  const std::regex draft(R"(\.surereel-[0-9a-f]{16}|.*\.index\.[0-9a-f]{16}\.tmp)");
  const auto dead_before = fs::file_time_type::clock::now() - std::chrono::hours(1);
  std::error_code error;
  for (fs::directory_iterator file(folder, error); file != end(file); file.increment(error)) {
    if (file->path().extension() == ".index") continue;
    if (std::regex_match(file->path().filename().string(), draft) &&
        file->last_write_time(error) < dead_before) {
      fs::remove(file->path(), error);
    }
  }
}

}  // namespace

Provenance provenance_of(const av::Input& input, int stream_index, Call& call) {
  std::string options;
  for (const auto& [key, value] : input.demuxer_options) options += key + '\0' + value + '\0';
  return {input.size().value_or(0),
          input.bytes->modified_at(),
          sample_checksum_of(input, call),
          stream_index,
          avformat_version(),
          options.empty() ? 0 : checksum_of(options)};
}

bool is_same_file(const Provenance& provenance, const av::Input& input, Call& call) {
  return provenance.file_size == input.size() &&
         provenance.sample_checksum == sample_checksum_of(input, call);
}

CacheEntry::CacheEntry(fs::path folder, const Provenance& provenance, bool remote)
    : folder_(std::move(folder)),
      // By content and not by path, so a file that was moved or renamed finds its entry.
      stem_(fmt::format("{:016x}-{}-{}", provenance.sample_checksum, provenance.file_size,
                        provenance.stream_index)),
      provenance_(provenance),
      remote_(remote) {}

fs::path CacheEntry::path() const {
  const std::string rest = fmt::format("{} {} {}", provenance_.modified_at,
                                       provenance_.ffmpeg_version, provenance_.options_checksum);
  return folder_ / fmt::format("{}-{:016x}.index", stem_, checksum_of(rest));
}

std::optional<SavedTable> CacheEntry::load() const {
  std::optional<SavedTable> saved = read_entry(path(), provenance_);
  if (saved) return saved;
  // Format 1 did not record a remote object's tag.
  Provenance old = provenance_;
  if (remote_) old.modified_at = 0;
  return read_entry(folder_ / (stem_ + ".index"), old);
}

void CacheEntry::store(Size picture_size, const FrameTable& table, Call& call) const {
  const auto give_up = [&](const std::string& cause) {
    call.warn(WarningCode::IndexCache,
              fmt::format("its index cannot be kept in index_cache {} ({}), so it will be scanned "
                          "each time",
                          folder_.string(), cause));
  };
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) return give_up(error.message());
  try {
    StagedFile file(path());
    file.write(encode_table(provenance_, picture_size, table));
    file.commit();
  } catch (const ReadError& failure) {
    return give_up(std::generic_category().message(failure.error_number()));
  } catch (const std::invalid_argument& failure) {
    return give_up(failure.what());
  }
  if (is_due_for_sweeping(folder_)) remove_dead_drafts(folder_);
}

}  // namespace surereel::detail
