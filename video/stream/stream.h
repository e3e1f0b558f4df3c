#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "av/demuxer.h"
#include "decode/software/software_decoder.h"
#include "index/frame_table.h"

namespace surereel::detail {

struct IndexRequest {
  av::Input input;
  av::StreamChoice choice;
  DecoderSettings decoder;
  std::optional<std::filesystem::path> cache_folder{};
  /// From `StreamIndex::save`, or empty.
  std::string_view saved{};
};

/// An indexed video stream: all that is needed to make decoders for it, and no decoder. Threads,
/// views and forked children share it.
class StreamIndex {
 public:
  StreamIndex(const IndexRequest& request, Call& call);

  [[nodiscard]] const FrameTable& table() const noexcept { return table_; }
  /// The table alone, which does not keep the source open.
  [[nodiscard]] std::shared_ptr<const FrameTable> shared_table() const { return owned_table_; }
  [[nodiscard]] const VideoParameters& coding() const noexcept { return *coding_; }
  [[nodiscard]] const av::Input& input() const noexcept { return input_; }
  [[nodiscard]] const av::PictureFormat& first_format() const noexcept { return format_; }
  /// The first packet's headers, which a decoder that starts elsewhere has to be given.
  [[nodiscard]] ByteSpan primer() const noexcept { return primer_; }

  /// Gives the packets that the table lists.
  [[nodiscard]] std::unique_ptr<av::Demuxer> open_demuxer(av::Probing probing, Call& call) const;
  /// Reads a packet of a `SampleTable` with no demuxer.
  void read_sample(PacketNumber number, std::int64_t needed_until, AVPacket& packet,
                   Call& call) const;

  [[nodiscard]] bool trusts_key(std::size_t key) const { return !distrusted_[key]; }
  /// For when a key of a `SampleTable` has turned out to be false: looks at them all.
  void check_all_keys(Call& call) const;

  [[nodiscard]] std::string save(Call& call) const;

 private:
  void read_first_packet(const AVPacket& packet);
  void build_table(av::Demuxer& demuxer, const IndexRequest& request, Call& call);
  void restore_table(av::Demuxer& demuxer, const IndexRequest& request, Call& call);

  av::Input input_;
  av::StreamChoice choice_;
  std::int64_t pixel_limit_;
  int stream_index_ = 0;
  std::optional<VideoParameters> coding_;
  av::PictureFormat format_;
  std::vector<std::uint8_t> primer_;
  std::shared_ptr<FrameTable> owned_table_ = std::make_shared<FrameTable>();
  FrameTable& table_ = *owned_table_;
  mutable std::vector<std::atomic<bool>> distrusted_;
  mutable std::atomic<bool> keys_checked_ = false;
};

}  // namespace surereel::detail
