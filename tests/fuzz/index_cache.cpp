// Any bytes are refused as a saved index, or give a table that is safe to plan from.
#include <cstring>

#include "fuzz/tables.h"
#include "index/saved_table.h"

namespace surereel::fuzz {
namespace {

/// A sound entry with some bytes overwritten, so that the loader's later checks are reached.
std::string consume_entry(FuzzedDataProvider& input) {
  std::optional<FrameTable> table = consume_table(input);
  if (!table) return input.ConsumeRandomLengthString();
  table->gops.back().notes = input.ConsumeIntegral<std::uint8_t>();
  if (input.ConsumeBool()) table->digests.resize(table->times.size());
  std::string entry = encode_table({}, {96, 160}, *table);
  require(detail::decode_table(entry).value().table == *table);
  for (int changes = input.ConsumeIntegralInRange(0, 16); changes > 0; --changes) {
    const auto place = input.ConsumeIntegralInRange<std::size_t>(0, entry.size() - 1);
    entry[place] = input.ConsumeIntegral<char>();
  }
  if (input.ConsumeBool()) entry.resize(input.ConsumeIntegralInRange<std::size_t>(0, entry.size()));
  return entry;
}

void mend_checksum(std::string& entry) {
  if (entry.size() < sizeof(std::uint64_t)) return;
  const std::size_t covered = entry.size() - sizeof(std::uint64_t);
  const std::uint64_t checksum = detail::checksum_of({entry.data(), covered});
  std::memcpy(&entry[covered], &checksum, sizeof checksum);
}

}  // namespace
}  // namespace surereel::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace surereel::fuzz;
  FuzzedDataProvider input(data, size);
  std::string entry = consume_entry(input);
  mend_checksum(entry);
  const std::vector<char> exact(entry.begin(), entry.end());  // so that ASan sees its end
  if (const auto saved = surereel::detail::decode_table({exact.data(), exact.size()})) {
    check_selection(input, saved->table);
    check_plan(input, saved->table);
  }
  return 0;
}
