// Any packet times give no table or a consistent one, and any request gives a plan that covers it.
#include "fuzz/tables.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace surereel::fuzz;
  FuzzedDataProvider input(data, size);
  const std::optional<FrameTable> table = consume_table(input);
  if (!table) return 0;
  require(table->is_consistent());
  check_selection(input, *table);
  check_plan(input, *table);
  return 0;
}
