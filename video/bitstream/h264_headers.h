#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "bitstream/packet_facts.h"

// Field names and their order are those of ITU-T H.264, clause 7.3.
namespace surereel::detail::h264 {

struct Sps {
  SequenceFacts facts;
  bool separate_planes = false;
  bool has_chroma = true;
  int frame_num_bits = 4;
  bool intra_only = false;
  bool gaps_allowed = false;
  /// MBAFF.
  bool adaptive_fields = false;
  int order_type = 0;
  /// For order type 0.
  int order_bits = 4;
  /// For order type 1.
  bool has_order_deltas = false;
  std::int64_t non_reference_offset = 0;
  std::vector<std::int64_t> order_cycle;
  /// max_num_reorder_frames, where it is stated.
  std::optional<int> most_reordered;
};

struct Pps {
  int sps = 0;
  bool cabac = false;
  bool has_bottom_order = false;
  std::array<int, 2> references{};
  /// In P-slices, and in B-slices.
  std::array<bool, 2> weighted{};
  bool has_redundant_count = false;
};

/// The header of a picture's first slice.
struct Slice {
  const Sps* sps = nullptr;
  bool idr = false;
  bool reference = false;
  bool predicted = false;
  bool bidirectional = false;
  bool cabac = false;
  bool redundant = false;
  bool field = false;
  bool bottom = false;
  std::int64_t frame_num = 0;
  /// pic_order_cnt_lsb, or for order type 1 the first delta.
  std::int64_t order_field = 0;
  /// Memory management operation 5, which starts both counts again as an IDR picture does.
  bool resets_counts = false;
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

}  // namespace surereel::detail::h264
