#include "stream/index_cache.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <random>
#include <sstream>

namespace surereel::detail {

Provenance provenance_of(const av::Input& input, int stream_index, Call& call) {
  const std::int64_t size = input.size().value_or(0);
  const std::int64_t length = std::min<std::int64_t>(size, 16 << 10);
  std::string sample(3 * length, '\0');
  for (std::int64_t part = 0; part < 3; ++part) {
    input.bytes->read_fully(
        (size - length) * part / 2,
        std::as_writable_bytes(std::span(sample).subspan(part * length, length)), 0, call);
  }
  return {size, input.bytes->modified_at(), checksum_of(sample), stream_index, avformat_version()};
}

CacheEntry::CacheEntry(const std::filesystem::path& folder, const Provenance& provenance)
    // Named by content and not by path, so a file that was moved or renamed finds its entry.
    : path_(folder / fmt::format("{:016x}-{}-{}.index", provenance.sample_checksum,
                                 provenance.file_size, provenance.stream_index)),
      provenance_(provenance) {}

std::optional<SavedTable> CacheEntry::load() const {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path_, ignored)) return std::nullopt;
  std::ostringstream bytes;
  bytes << std::ifstream(path_, std::ios::binary).rdbuf();
  std::optional<SavedTable> saved = decode_table(bytes.view());
  return saved && saved->provenance == provenance_ ? std::move(saved) : std::nullopt;
}

void CacheEntry::store(Size picture_size, const FrameTable& table, Call& call) const {
  std::random_device random;
  std::filesystem::path draft = path_;
  draft += fmt::format(".{:08x}{:08x}.tmp", random(), random());
  std::error_code error;
  std::filesystem::create_directories(path_.parent_path(), error);
  if (!error) {
    std::ofstream file(draft, std::ios::binary);
    file << encode_table(provenance_, picture_size, table);
    file.close();
    if (!file) error = {errno != 0 ? errno : EIO, std::generic_category()};
  }
  if (!error) std::filesystem::rename(draft, path_, error);
  if (!error) return;
  call.warn(WarningCode::IndexCache,
            fmt::format("its index cannot be kept in index_cache {} ({}), so it will be scanned "
                        "each time",
                        path_.parent_path().string(), error.message()));
  std::filesystem::remove(draft, error);
}

}  // namespace surereel::detail
