#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "decode/software/software_decoder.h"
#include "plan/planner.h"
#include "stream/packet_feed.h"

namespace surereel::detail {

/// What a decoder does once it has had the last packet that a step needs.
enum class Ending : std::uint8_t {
  /// Drains: no further packet is decoded, and the next step must start from a key.
  Stop,
  /// Takes packets until the frames come out, so that it can go on. It stops at the GOP's end.
  StayInGop,
  /// Likewise, but runs on into the next GOP.
  Stream,
};

struct RunOptions {
  Ending ending = Ending::Stop;
  int threads = 1;
  /// Frames from this one on are decoded even if the step does not want them.
  FrameNumber keep_from = 0;
};

enum class RunResult : std::uint8_t {
  Clean,
  /// The decoder met errors, which explains any frame that is missing.
  Troubled,
  /// The key is no entry point, and nothing was decoded.
  FalseKey,
};

/// One decoder and its supply of packets, at some place in an indexed stream. It is cheap to throw
/// away, as it must be after it has thrown.
class Cursor {
 public:
  /// Gets each picture that comes out and is known to be the frame with that number.
  using Sink = std::function<void(FrameNumber, Picture&)>;

  Cursor(std::shared_ptr<const StreamIndex> index, const DecoderSettings& settings);

  RunResult run(const Step& step, const RunOptions& options, const Sink& sink, Call& call);

  [[nodiscard]] std::optional<Position> position() const;
  /// A guess at what it keeps alive, for the process's cap on idle things.
  [[nodiscard]] std::size_t memory_bytes() const;

 private:
  bool start_at(const Key& key, PacketNumber last, int threads, Call& call);
  void feed(const Step& step, const RunOptions& options, Call& call);
  bool should_drain(const Step& step, const RunOptions& options, Call& call);
  [[nodiscard]] FrameNumber identify(const Picture& picture, Call& call) const;
  [[nodiscard]] bool is_exact(FrameNumber frame, const Picture& picture) const;

  std::shared_ptr<const StreamIndex> index_;
  const FrameTable& table_;
  DecoderSettings settings_;
  PacketFeed feed_;
  PacketInspector inspector_;
  std::optional<Decoder> decoder_;
  av::PacketPtr outgoing_ = av::make_packet();
  Key entry_;
  PacketNumber next_packet_ = 0;
  FrameNumber last_out_ = kNoFrame;
  FrameNumber last_skipped_ = kNoFrame;
  /// The decoder has had headers that may have replaced those it was opened with.
  bool headers_replaced_ = false;
  /// It began at the first packet with a new decoder, as a start-to-end decode does.
  bool from_start_ = false;
};

}  // namespace surereel::detail
