#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "decode/decode_run.h"
#include "fetch/pruner.h"
#include "plan/planner.h"
#include "stream/packet_feed.h"
#include "stream/stream_index.h"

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
  /// Whether AV1 frames that the wanted ones do not need are left out.
  bool prunes = true;
  /// Even if it stops, the next step may want to go on from there.
  bool may_go_on = false;
  /// The step's bytes, which are let go as they are read.
  ByteHold* bytes = nullptr;
};

enum class RunResult : std::uint8_t {
  Clean,
  /// The decoder met errors, which explains any frame that is missing.
  Troubled,
  /// The GOP's first packet is no entry, and nothing was decoded. It is now distrusted.
  FalseGop,
};

/// A run of decoding and its supply of packets, at some place in an indexed stream. It is cheap to
/// throw away, as it must be after it has thrown.
class Cursor {
 public:
  /// Gets each picture that comes out and is known to be the frame with that number.
  using Sink = std::function<void(FrameNumber, Picture&)>;

  /// It goes by the table of `gops`, which are the index's.
  Cursor(std::shared_ptr<const StreamIndex> index, const GopInspection& gops,
         const DecoderSettings& settings, std::shared_ptr<const DecoderPool> pool);

  RunResult run(const Step& step, const RunOptions& options, const Sink& sink, Call& call);
  /// Gives its decoder back to the pool.
  void retire();

  [[nodiscard]] std::optional<Position> position() const;
  [[nodiscard]] const FrameTable& table() const noexcept { return table_; }
  /// A guess at what it keeps alive, for the process's cap on idle things.
  [[nodiscard]] std::size_t memory_bytes() const;

 private:
  void start_at(std::size_t gop, int threads, Call& call);
  [[nodiscard]] bool is_wanted(FrameNumber frame, const Step& step,
                               const RunOptions& options) const;
  /// Null if nothing of it is to be sent yet.
  [[nodiscard]] const AVPacket* read(PacketNumber number, const Step& step,
                                     const RunOptions& options, Call& call);
  void skip(FrameNumber frame, Call& call);
  /// False if the run's first packet is no entry.
  [[nodiscard]] bool feed(const Step& step, const RunOptions& options, Call& call);
  [[nodiscard]] bool should_finish(const Step& step, const RunOptions& options) const;
  [[nodiscard]] FrameNumber identify(const Picture& picture, const Call& call) const;
  /// Where a picture was decoded to be counted, the table also has the last word on damage.
  [[nodiscard]] bool agrees_with_table(FrameNumber frame, Picture& picture) const;

  std::shared_ptr<const StreamIndex> index_;
  GopInspection gops_;
  const FrameTable& table_;
  DecoderSettings settings_;
  std::shared_ptr<const DecoderPool> pool_;
  PacketFeed feed_;
  std::optional<DecodeRun> run_;
  Pruner pruner_;
  Gop start_;
  PacketNumber next_packet_ = 0;
  FrameNumber last_out_ = kNoFrame;
  FrameNumber last_skipped_ = kNoFrame;
};

}  // namespace surereel::detail
