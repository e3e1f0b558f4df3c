#pragma once

#include <map>
#include <optional>
#include <vector>

#include "bitstream/packet_facts.h"

// Field names and their order are those of ITU-T H.265, clause 7.3.
namespace surereel::detail::hevc {

enum UnitType : std::uint8_t {
  kFirstLeading = 6,
  kLastLeading = 9,
  kLastSubLayerNonReference = 14,
  kFirstBla = 16,
  kFirstIdr = 19,
  kCra = 21,
  kVps = 32,
  kSps = 33,
  kPps = 34,
  kEndOfSequence = 36,
  kEndOfBitstream = 37,
  kPrefixSei = 39,
  kSuffixSei = 40,
};

struct UnitHeader {
  explicit UnitHeader(ByteSpan unit);

  [[nodiscard]] bool is_entry() const { return type >= kFirstBla && type <= kCra; }
  [[nodiscard]] bool is_idr() const { return type >= kFirstIdr && type < kCra; }
  /// No picture of its own temporal layer refers to it.
  [[nodiscard]] bool is_leaf() const { return type <= kLastSubLayerNonReference && type % 2 == 0; }

  int type = 0;
  bool base_layer = false;
  int temporal_layer = 0;
};

struct Reference {
  /// Its order count less that of the picture, or if it is long-term the low bits of its own.
  std::int64_t order = 0;
  /// By this picture, and not only kept for later ones.
  bool used = false;
};
using References = std::vector<Reference>;

struct Sps {
  SequenceFacts facts;
  /// Before cropping.
  Size size{};
  int top_layer = 0;
  bool separate_planes = false;
  int order_bits = 4;
  /// How many pictures that are shown after a picture may be decoded before it.
  std::int64_t most_reordered = 0;
  std::vector<References> short_term_sets;
  /// Empty if slices may have none.
  std::optional<References> long_term;
};

struct Pps {
  int sps = 0;
  bool has_output_flag = false;
  int extra_bits = 0;
};

/// The header of a picture's first slice.
struct Slice {
  UnitHeader unit;
  const Sps* sps = nullptr;
  bool discards_earlier = false;
  bool shown = true;
  std::int64_t order_low_bits = 0;
  References short_term{};
  References long_term{};
};

/// These take a NAL unit with its header.
class ParameterSets {
 public:
  /// They return the set's number, or nothing if it cannot be read.
  std::optional<int> read_sps(ByteSpan unit);
  std::optional<int> read_pps(ByteSpan unit);
  /// Empty if it cannot be read, or if its parameter sets have not come.
  [[nodiscard]] std::optional<Slice> read_slice(ByteSpan unit) const;

 private:
  std::map<int, Sps> sequences_;
  std::map<int, Pps> pictures_;
};

}  // namespace surereel::detail::hevc
