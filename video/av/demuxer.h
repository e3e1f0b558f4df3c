#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "av/container.h"
#include "av/streams.h"
#include "av/transport_stream.h"

namespace surereel::av {

enum class Probing {
  Always,
  /// Likewise, but no picture is decoded only to learn its pixel format.
  ButForPixels,
  /// Not where the headers describe the stream well enough to index it. With this and the rest,
  /// streams of other types may be missing.
  IfNeeded,
  /// Likewise, and of a fragmented MP4 only the first fragment is looked at. That is enough for
  /// its first packet; for more it must be rewound.
  Glance,
  /// As `IfNeeded`, but the fragments of an MP4 are looked at only as they are read or sought. It
  /// is for sound, since the times that FFmpeg gives pictures depend on the fragments it has seen.
  ByFragment,
};

/// Its presentation time in ticks, or failing that its decoding time, which may be unknown too.
[[nodiscard]] inline std::int64_t time_of(const AVPacket& packet) {
  return packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts;
}

/// Reads the packets of one stream. Two that are made alike give the same packets.
class Demuxer {
 public:
  Demuxer(Input input, const StreamChoice& choice, Probing probing, std::int64_t pixel_limit,
          detail::Call& call);
  /// Takes over a container of `input` that has been probed and not yet read.
  Demuxer(Input input, std::unique_ptr<Container> probed, const StreamChoice& choice,
          std::int64_t pixel_limit, const std::string& source);

  /// False at the end. A failed read throws, and on a source that can seek the next call goes on
  /// from the same packet. A packet that follows unreadable data is flagged as corrupt.
  bool read(AVPacket& packet, detail::Call& call);
  /// The packet that `read` will give next, or null at the end.
  [[nodiscard]] const AVPacket* peek(detail::Call& call);
  /// How many packets it has given since it was opened or rewound.
  [[nodiscard]] std::int64_t packets_given() const noexcept {
    return given_ - (has_peeked_ ? 1 : 0);
  }
  /// Whether it has read or moved since its stream was chosen.
  [[nodiscard]] bool started() const noexcept { return started_; }
  /// Whether `read` would give any other packet than the first.
  [[nodiscard]] bool has_moved() const noexcept { return sought_ || packets_given() > 0; }
  [[nodiscard]] bool only_glanced() const noexcept { return probing_ == Probing::Glance; }
  /// After the end: whether the file stopped early.
  [[nodiscard]] bool truncated() const noexcept { return truncated_; }

  /// After the end: whether its last packet could lack its end, for all that the container says.
  [[nodiscard]] bool may_end_in_a_packet(detail::Call& call) const;
  /// Theora repeats a picture by an empty packet, which is not given. This is when the last ends.
  [[nodiscard]] std::optional<std::int64_t> end_of_repeats() const;

  /// Opens the container afresh.
  void rewind(detail::Call& call);
  /// Goes to about a packet with this time and offset, or returns false. Where it lands must be
  /// checked, and after a failed read it must be rewound.
  [[nodiscard]] bool seek_near(std::int64_t timestamp, std::int64_t offset, detail::Call& call);
  /// Goes, by the container's own index, to a packet that is not after this time and that
  /// `can_start` accepts. It steps back a few times to find one, and otherwise returns false.
  /// Sound and pictures both seek by this.
  [[nodiscard]] bool seek_before(double seconds,
                                 const std::function<bool(const AVPacket&)>& can_start,
                                 detail::Call& call);
  /// Reads another stream from here on.
  void choose(const StreamChoice& choice, const std::string& source);

  [[nodiscard]] Container& container() const noexcept { return *container_; }
  [[nodiscard]] AVStream& stream() const noexcept { return *container_->streams()[index_]; }
  [[nodiscard]] const Input& input() const noexcept { return input_; }
  [[nodiscard]] const StreamChoice& choice() const noexcept { return choice_; }

 private:
  /// A keyframe that was given, by which to find the place again after a failed read.
  struct Landmark {
    /// Counting from 1.
    std::int64_t number;
    std::int64_t offset;
    std::int64_t time;
    int size;

    [[nodiscard]] bool is(const AVPacket& packet) const {
      return packet.pos == offset && time_of(packet) == time && packet.size == size;
    }
  };

  void reopen(detail::Call& call);
  void recover(AVPacket& scratch, detail::Call& call);
  bool read_next(AVPacket& packet, detail::Call& call);
  bool read_container(AVPacket& packet, detail::Call& call);
  [[nodiscard]] bool ends_inside_a_block(detail::Call& call) const;
  void forget_place();
  bool finish(int status, detail::Call& call);
  void ignore_other_streams();

  Input input_;
  StreamChoice choice_;
  Probing probing_;
  std::int64_t pixel_limit_;
  std::unique_ptr<Container> container_;
  PacketPtr peeked_ = make_packet();
  bool has_peeked_ = false;
  CorruptFlags corrupt_flags_;
  /// Its offset, and its size from there.
  detail::ByteExtent last_packet_{-1, -1};
  int index_ = 0;
  bool started_ = false;
  bool sought_ = false;
  bool broken_ = false;
  bool truncated_ = false;
  std::int64_t given_ = 0;
  /// Where the container is; behind `given_` while it catches up after a failure.
  std::int64_t reached_ = 0;
  std::optional<Landmark> landmark_;
};

}  // namespace surereel::av
