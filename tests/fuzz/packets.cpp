// The packet inspection stays inside any codec record and any packet.
#include <fuzzer/FuzzedDataProvider.h>

#include "bitstream/av1_references.h"
#include "bitstream/inspector.h"
#include "fuzz/require.h"

namespace surereel::fuzz {
namespace {

/// In an allocation of its own, so that ASan sees both ends.
std::vector<std::uint8_t> consume_piece(FuzzedDataProvider& input) {
  const std::string piece = input.ConsumeRandomLengthString();
  return {piece.begin(), piece.end()};
}

void check_facts(const detail::PacketFacts& facts) {
  require(facts.pictures >= 0);
  // Leaving out such a packet would change later pictures.
  require(!facts.disposable || !(facts.sets_state || facts.restarts));
  require(!facts.size || (facts.size->width >= 0 && facts.size->height >= 0));
}

void check_references(const detail::PacketReferences& references, std::size_t packet_size) {
  require(references.frames.size() <= detail::PacketReferences::kMostFrames);
  std::size_t end = 0;
  for (const detail::CodedFrame& frame : references.frames) {
    require(frame.offset >= end && frame.size > 0);
    end = frame.offset + frame.size;
  }
  require(end <= packet_size);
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
  surereel::detail::PacketInspector inspector(syntax, {});
  inspector.replace_record(consume_piece(input));
  surereel::detail::av1::ReferenceReader av1_reader;
  while (input.remaining_bytes() > 0) {
    const std::vector<std::uint8_t> packet = consume_piece(input);
    check_facts(inspector.inspect(packet, flagged_key));
    if (syntax == Syntax::Av1) check_references(av1_reader.read(packet), packet.size());
  }
  const surereel::detail::PacketInspector resumed(syntax, inspector.headers());
  require(resumed.state().transfer == inspector.state().transfer);
  return 0;
}
