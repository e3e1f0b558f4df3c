#include "index/saved_table.h"

#include <bit>
#include <cstring>
#include <type_traits>

namespace surereel::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "the format is little-endian");
static_assert(sizeof(PacketEntry) == 24 && sizeof(Key) == 8 && sizeof(Provenance) == 32 &&
                  sizeof(Size) == 8,
              "these are stored as they are, so a change needs a new version");

constexpr std::string_view kMagic = "SUREREEL";
constexpr std::uint32_t kVersion = 1;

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
    std::uint64_t count = 0;
    (*this)(count);
    failed = failed || count > rest.size() / sizeof(Value);
    if (failed || count == 0) return;
    column.resize(count);
    take(column.data(), count * sizeof(Value));
  }

  std::string_view rest;
  bool failed = false;

 private:
  void take(void* into, std::size_t size) {
    failed = failed || size > rest.size();
    if (failed) return;
    std::memcpy(into, rest.data(), size);
    rest.remove_prefix(size);
  }
};

/// The order of the fields, for writing and reading alike.
void visit_fields(auto& visit, auto& provenance, auto& picture_size, auto& table) {
  visit(provenance);
  visit(picture_size);
  visit(table.kind);
  visit(table.times_repaired);
  visit(table.truncated);
  visit(table.lost_pictures);
  visit(table.end_time);
  visit(table.packets);
  visit(table.keys);
  visit(table.packet_of);
  visit(table.times);
  visit(table.digests);
}

}  // namespace

std::uint64_t checksum_of(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001B3;
  return hash;
}

std::string encode_table(const Provenance& provenance, Size picture_size, const FrameTable& table) {
  FieldWriter writer{std::string(kMagic)};
  writer(kVersion);
  visit_fields(writer, provenance, picture_size, table);
  writer(checksum_of(writer.bytes));
  return std::move(writer.bytes);
}

std::optional<SavedTable> decode_table(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) return std::nullopt;
  FieldReader reader{bytes.substr(kMagic.size())};
  std::uint32_t version = 0;
  reader(version);
  if (version != kVersion) return std::nullopt;
  SavedTable saved;
  visit_fields(reader, saved.provenance, saved.picture_size, saved.table);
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
