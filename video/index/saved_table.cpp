#include "index/saved_table.h"

#include <array>
#include <bit>
#include <cstring>
#include <type_traits>

namespace surereel::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "the format is little-endian");
static_assert(sizeof(PacketEntry) == 24 && sizeof(Gop) == 16 && sizeof(Size) == 8,
              "these are stored as they are, so a change needs a new version");

constexpr std::string_view kMagic = "SUREREEL";

void visit_headers(auto& visit, auto& headers) {
  visit(headers.record);
  visit(headers.units);
  visit(headers.transfer);
}

class FieldWriter {
 public:
  template <class Value>
  void operator()(const Value& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  template <class Value>
  void operator()(const std::vector<Value>& column) {
    (*this)(std::uint64_t{column.size()});
    bytes.append(reinterpret_cast<const char*>(column.data()), column.size() * sizeof(Value));
  }

  void operator()(const std::string& text) {
    (*this)(std::uint64_t{text.size()});
    bytes += text;
  }
  void operator()(const std::vector<Headers>& list) {
    (*this)(std::uint64_t{list.size()});
    for (const Headers& each : list) visit_headers(*this, each);
  }

  std::string bytes;
};

class FieldReader {
 public:
  template <class Value>
  void operator()(Value& value) {
    take(&value, sizeof value);
  }
  void operator()(bool& flag) {
    std::uint8_t byte = 0;
    (*this)(byte);
    flag = byte != 0;
  }
  template <class Value>
  void operator()(std::vector<Value>& column) {
    column.resize(read_count(sizeof(Value)));
    if (!column.empty()) take(column.data(), column.size() * sizeof(Value));
  }
  void operator()(std::string& text) {
    text.resize(read_count(1));
    take(text.data(), text.size());
  }
  void operator()(std::vector<Headers>& list) {
    list.resize(read_count(2 * sizeof(std::uint64_t)));
    for (Headers& each : list) visit_headers(*this, each);
  }

  std::string_view rest;
  bool failed = false;

 private:
  std::size_t read_count(std::size_t least_bytes_each) {
    std::uint64_t count = 0;
    (*this)(count);
    failed = failed || count > rest.size() / least_bytes_each;
    return failed ? 0 : count;
  }
  void take(void* into, std::size_t size) {
    failed = failed || size > rest.size();
    if (failed) return;
    std::memcpy(into, rest.data(), size);
    rest.remove_prefix(size);
  }
};

/// These two give the fields that all formats have, in order, for writing and reading alike.
void visit_source(auto& visit, auto& provenance, auto& picture_size) {
  visit(provenance.file_size);
  visit(provenance.modified_at);
  visit(provenance.sample_checksum);
  visit(provenance.stream_index);
  visit(provenance.ffmpeg_version);
  visit(picture_size);
}

void visit_frames(auto& visit, auto& table) {
  visit(table.packet_of);
  visit(table.times);
  visit(table.digests);
}

/// Formats 2 and 3 differ in the byte before these, and in the type of a GOP.
void visit_table(auto& visit, auto& provenance, auto& table, auto& gops) {
  visit(table.times_repaired);
  visit(table.truncated);
  visit(table.starts_on_key);
  visit(provenance.options_checksum);
  visit(table.end_time);
  visit(table.packets);
  visit(gops);
  visit(table.headers);
  visit_frames(visit, table);
}

void read_format_2(FieldReader& read, SavedTable& saved) {
  std::vector<std::array<std::int32_t, 3>> gops;
  visit_table(read, saved.provenance, saved.table, gops);
  for (const auto [packet, frame, headers] : gops) {
    saved.table.gops.push_back({packet, frame, headers});
  }
}

/// Each of its keys had the first packet's headers, or all of its own.
void read_format_1(FieldReader& read, SavedTable& saved) {
  FrameTable& table = saved.table;
  bool lost_pictures = false;
  std::vector<std::array<std::int32_t, 2>> keys;
  read(table.times_repaired);
  read(table.truncated);
  read(lost_pictures);
  read(table.end_time);
  read(table.packets);
  read(keys);
  visit_frames(read, table);
  table.starts_on_key = !table.packet_of.empty() && table.packet_of.front() == 0;
  for (const auto [packet, first_frame] : keys) table.gops.push_back({packet, first_frame});
}

void read_old_format(FieldReader& read, SavedTable& saved) {
  using Method = SavedTable::Method;
  read(saved.method);
  (saved.format == 1 ? read_format_1 : read_format_2)(read, saved);
  read.failed = read.failed || saved.method > Method::Decode;
  saved.table.needs_demuxer = saved.method == Method::Decode;
  for (Gop& gop : saved.table.gops) {
    if (saved.method == Method::Decode) gop.notes = kDecoded;
    if (saved.method == Method::SampleTable) gop.notes = kUnchecked;
  }
}

}  // namespace

std::string encode_table(const Provenance& provenance, Size picture_size, const FrameTable& table) {
  FieldWriter writer{std::string(kMagic)};
  writer(kTableFormat);
  visit_source(writer, provenance, picture_size);
  writer(table.needs_demuxer);
  visit_table(writer, provenance, table, table.gops);
  writer(checksum_of(writer.bytes));
  return std::move(writer.bytes);
}

std::optional<SavedTable> decode_table(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) return std::nullopt;
  FieldReader reader{bytes.substr(kMagic.size())};
  SavedTable saved;
  reader(saved.format);
  if (saved.format < 1 || saved.format > kTableFormat) return std::nullopt;
  visit_source(reader, saved.provenance, saved.picture_size);
  if (saved.format == kTableFormat) {
    reader(saved.table.needs_demuxer);
    visit_table(reader, saved.provenance, saved.table, saved.table.gops);
  } else {
    read_old_format(reader, saved);
  }
  std::uint64_t checksum = 0;
  reader(checksum);
  if (reader.failed || !reader.rest.empty() || saved.picture_size.width <= 0 ||
      saved.picture_size.height <= 0 || !saved.table.is_consistent() ||
      checksum != checksum_of(bytes.substr(0, bytes.size() - sizeof checksum))) {
    return std::nullopt;
  }
  return saved;
}

}  // namespace surereel::detail
