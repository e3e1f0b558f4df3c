// The packet inspection stays inside any codec record and any packet, and so do its results.
#include <fuzzer/FuzzedDataProvider.h>

#include "bitstream/packet_facts.h"
#include "fuzz/require.h"

namespace surereel::fuzz {
namespace {

/// In an allocation of its own, so that ASan sees both ends.
std::vector<std::uint8_t> consume_piece(FuzzedDataProvider& input) {
  const std::string piece = input.ConsumeRandomLengthString();
  return {piece.begin(), piece.end()};
}

void check_facts(const detail::PacketFacts& facts, detail::ByteSpan packet) {
  for (const auto* units : {&facts.headers, &facts.signatures}) {
    for (const detail::ByteSpan unit : *units) {
      require(unit.data() >= packet.data() &&
              unit.data() + unit.size() <= packet.data() + packet.size());
    }
  }
  require(facts.pictures >= 0);
  // Leaving out such a packet would change later pictures.
  require(!facts.disposable || facts.headers.empty());
  require(!facts.size || (facts.size->width >= 0 && facts.size->height >= 0));
}

}  // namespace
}  // namespace surereel::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace surereel::fuzz;
  using surereel::detail::Syntax;
  FuzzedDataProvider input(data, size);
  const auto syntax =
      static_cast<Syntax>(input.ConsumeIntegralInRange(0, static_cast<int>(Syntax::Opaque)));
  const bool flagged_key = input.ConsumeBool();
  surereel::detail::PacketInspector inspector(syntax, consume_piece(input));
  while (input.remaining_bytes() > 0) {
    const std::vector<std::uint8_t> packet = consume_piece(input);
    check_facts(inspector.inspect(packet, flagged_key), packet);
  }
  return 0;
}
