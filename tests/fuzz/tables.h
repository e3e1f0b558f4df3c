#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "fuzz/require.h"
#include "index/frame_clock.h"
#include "index/table_builder.h"
#include "plan/planner.h"
#include "plan/selection.h"

// Makes frame tables from a fuzzer's bytes, and puts to them every question that a reader can.
namespace surereel::fuzz {

using detail::FrameNumber;
using detail::FrameTable;

/// Mostly a little reordering of even times, which the builder accepts, and now and then any time.
inline std::optional<FrameTable> consume_table(FuzzedDataProvider& input) {
  const int count = input.ConsumeIntegralInRange(1, 96);
  const std::int64_t start = input.ConsumeBool() ? 0 : input.ConsumeIntegral<std::int64_t>() / 2;
  std::vector<detail::PacketEntry> packets;
  std::vector<detail::PacketRole> roles;
  for (int i = 0; i < count; ++i) {
    const unsigned traits = input.ConsumeIntegral<std::uint8_t>();
    const std::int64_t time = traits == 0xFF ? input.ConsumeIntegral<std::int64_t>()
                                             : start + 100 * (i + (traits & 7U)) + i;
    packets.push_back({.offset = i, .timestamp = time, .size = 1});
    roles.push_back({.key = i == 0 || (traits & 0x18U) == 0x18U, .shown = traits >> 5U != 6});
  }
  const Rational time_base{input.ConsumeIntegralInRange(1, INT32_MAX),
                           input.ConsumeIntegralInRange(1, INT32_MAX)};
  const double last_duration = detail::to_seconds(input.ConsumeIntegral<std::int64_t>(), time_base);
  std::optional<FrameTable> table = table_from_times(std::move(packets), roles, time_base);
  if (table) set_end_time(*table, last_duration, count % 2 == 0);
  return table;
}

/// A time in or around the stream, or any double at all.
inline double consume_time(FuzzedDataProvider& input, const FrameTable& table) {
  if (input.ConsumeBool()) return std::bit_cast<double>(input.ConsumeIntegral<std::uint64_t>());
  const double share = input.ConsumeIntegral<std::uint8_t>() / 200.0 - 0.1;
  return table.times.front() + share * (table.end_time - table.times.front());
}

/// No frame is shown after a key but coded before it, as holds for every codec.
inline bool keys_are_sound(const FrameTable& table) {
  return std::ranges::all_of(table.gops, [&](const detail::Gop& key) {
    return *std::min_element(table.packet_of.begin() + key.first_frame, table.packet_of.end()) >=
           key.packet;
  });
}

inline void check_plan(FuzzedDataProvider& input, const FrameTable& table) {
  std::vector<FrameNumber> wanted;
  for (FrameNumber frame = -1;
       (frame += input.ConsumeIntegralInRange(1, 24)) < table.frame_count();) {
    wanted.push_back(frame);
  }
  const detail::PlanOptions options{.gops_back = input.PickValueInArray({0, 1, 2, 4, INT32_MAX}),
                                    .join_adjacent = input.ConsumeBool()};
  detail::PlannedStream stream{&table};
  if (input.ConsumeBool()) {
    stream.position = {input.ConsumeIntegralInRange(0, table.frame_count()),
                       input.ConsumeIntegralInRange(0, table.packet_count()), input.ConsumeBool()};
  }
  const auto distrusted = input.ConsumeIntegral<std::uint16_t>();
  stream.trusts_gop = [&](std::size_t gop) { return (distrusted >> (gop % 16) & 1U) == 0; };

  const std::vector<detail::Step> steps = detail::plan_steps(stream, wanted, options);
  const bool sound = keys_are_sound(table);
  std::vector<FrameNumber> planned;
  detail::PacketNumber reached = -1;
  for (const detail::Step& step : steps) {
    require(step.gop || (stream.position && planned.empty()));
    require(step.last_packet < table.packet_count() && step.bytes.begin <= step.bytes.end);
    const detail::Gop* gop = step.gop ? &table.gops.at(*step.gop) : nullptr;
    if (gop != nullptr) {
      require(step.gop == 0 || stream.trusts_gop(*step.gop));
      require(step.first_packet > reached);
      reached = step.last_packet;
    }
    for (const auto [frame, want] : step.fills) {
      require(want == planned.size() && table.packet_of[frame] <= step.last_packet);
      require(frame >= (gop != nullptr ? gop->first_frame : stream.position->next_frame));
      require(!sound || gop == nullptr || gop->packet <= table.packet_of[frame]);
      planned.push_back(frame);
    }
  }
  require(planned == wanted);
  static_cast<void>(splits_well(steps, input.ConsumeIntegralInRange(1, 256)));
}

inline void check_selection(FuzzedDataProvider& input, const FrameTable& table) {
  const auto exists = [&](FrameNumber frame) { return frame >= 0 && frame < table.frame_count(); };
  const auto maybe_time = [&] {
    return input.ConsumeBool() ? std::optional(consume_time(input, table)) : std::nullopt;
  };
  try {
    switch (input.ConsumeIntegralInRange(0, 2)) {
      case 0: {
        const SampleOptions options{input.ConsumeIntegralInRange(-1, 128), maybe_time(),
                                    maybe_time(), maybe_time(), maybe_time().value_or(0)};
        const std::vector<FrameNumber> frames = sample_frames(table, options);
        require(std::ssize(frames) == sample_count(table, options));
        return require(std::ranges::all_of(frames, exists) && std::ranges::is_sorted(frames));
      }
      case 1: {
        const TimeOptions options{input.ConsumeBool() ? Match::Shown : Match::Nearest,
                                  maybe_time()};
        return require(exists(frame_at_time(table, consume_time(input, table), options)));
      }
      default:
        return require(exists(frame_at_index(table, input.ConsumeIntegral<std::int64_t>())));
    }
  } catch (const std::invalid_argument&) {
  } catch (const std::out_of_range&) {
  }
}

}  // namespace surereel::fuzz
