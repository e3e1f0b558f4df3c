#pragma once

#include <algorithm>
#include <random>
#include <set>
#include <vector>

#include "index/table_builder.h"

namespace surereel::detail {

/// A made-up stream whose every reference between pictures is known, with its table.
struct ModelStream {
  FrameTable table;
  /// For each packet, the packets that its picture is predicted from.
  std::vector<std::vector<PacketNumber>> references;

  /// Runs of B-pictures between anchors, with closed and open GOPs mixed.
  static ModelStream random(std::mt19937& random, int least_frames) {
    const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
    ModelStream model;
    std::vector<PacketEntry> packets;
    std::vector<PacketRole> roles;
    const auto add = [&](int frame, bool key, std::vector<PacketNumber> references) {
      packets.push_back({.offset = std::ssize(packets), .timestamp = frame, .size = 1});
      roles.push_back({.key = key});
      model.references.push_back(std::move(references));
      return static_cast<PacketNumber>(packets.size() - 1);
    };
    const unsigned key_odds = 1 + below(8);
    PacketNumber anchor = add(0, true, {});
    for (int shown = 1; shown < least_frames;) {
      const int between = below(4);
      const bool key = below(key_odds) == 0;
      const PacketNumber next = add(shown + between, key, key ? References{} : References{anchor});
      for (int i = 0; i < between; ++i) add(shown + i, false, {anchor, next});
      anchor = next;
      shown += between + 1;
    }
    model.table = table_from_times(packets, roles, {1, 25}).value();
    set_end_time(model.table, 0.04, true);
    return model;
  }

  /// Whether a decoder that starts at this packet gets that packet's picture right.
  [[nodiscard]] bool decodes(PacketNumber start, PacketNumber packet) const {
    return packet >= start && std::ranges::all_of(references[packet], [&](PacketNumber reference) {
             return decodes(start, reference);
           });
  }

  /// The packets that cannot be avoided: from the last sound start of each frame, up to its own.
  [[nodiscard]] std::int64_t least_cost(const std::vector<FrameNumber>& frames) const {
    std::set<PacketNumber> needed;
    for (const FrameNumber frame : frames) {
      const PacketNumber own = table.packet_of[frame];
      PacketNumber packet = own + 1;
      while (!decodes(packet, own)) needed.insert(--packet);
    }
    return std::ssize(needed);
  }

 private:
  using References = std::vector<PacketNumber>;
};

}  // namespace surereel::detail
