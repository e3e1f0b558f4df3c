#include "write/source_checksum.h"

#include <algorithm>
#include <array>
#include <vector>

#include "av/container.h"
#include "av/stream_choice.h"

namespace surereel::detail {
namespace {

class Murmur {
 public:
  Murmur() { av_murmur3_init(state_.get()); }

  void add(const void* bytes, std::size_t size) {
    av_murmur3_update(state_.get(), static_cast<const std::uint8_t*>(bytes), size);
  }
  std::uint64_t finish() {
    std::array<std::uint8_t, 16> digest{};
    av_murmur3_final(state_.get(), digest.data());
    std::uint64_t half = 0;
    for (int i = 0; i < 8; ++i) half = half << 8 | digest.at(i);
    return half;
  }

 private:
  av::Handle<AVMurMur3, av_free> state_{av::allocated(av_murmur3_alloc())};
};

}  // namespace

std::uint64_t checksum_of_bytes(ByteStore& store, std::initializer_list<ByteExtent> extents,
                                Call& call) {
  Murmur hash;
  std::vector<std::byte> buffer(std::size_t{256} << 10);
  for (auto [offset, end] : extents) {
    for (; offset < end; call.check()) {
      const std::size_t count = store.read(
          offset, std::span(buffer).first(std::min(std::ssize(buffer), end - offset)), call);
      if (count == 0) break;
      hash.add(buffer.data(), count);
      offset += static_cast<std::int64_t>(count);
    }
  }
  return hash.finish();
}

std::uint64_t checksum_of_linked_files(const av::Input& input, const Options& options, Call& call) {
  if (!input.follow_links) return 0;
  av::Container container(input, call);
  // A local QuickTime file may refer to others for its samples.
  if (container.self_contained() && (input.remote || !container.is_mp4())) return 0;
  container.probe_streams(options.pixel_limit, call);
  const AVStream* pictures = av::find_stream(container, av::StreamChoice::parse(options.stream));
  const AVStream* sound = av::find_stream(container, {"audio"});
  for (AVStream* stream : container.streams()) {
    if (stream != pictures && stream != sound) stream->discard = AVDISCARD_ALL;
  }
  Murmur hash;
  const av::PacketPtr packet = av::make_packet();
  const auto read = [&] { return av_read_frame(&container.context(), packet.get()); };
  // A demuxer goes on past some damage, as it will for the copy.
  constexpr int kMostFailures = 100;
  for (int failures = 0; failures < kMostFailures; call.check()) {
    av_packet_unref(packet.get());
    const int status = container.enter(call, read);
    if (status == AVERROR_EOF) break;
    failures = status < 0 ? failures + 1 : 0;
    hash.add(&packet->pts, sizeof packet->pts);
    hash.add(packet->data, packet->size);
  }
  return hash.finish();
}

}  // namespace surereel::detail
