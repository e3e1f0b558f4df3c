#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "av/video_parameters.h"
#include "decode/linear_decode.h"
#include "index/saved_table.h"
#include "stream/gop_inspection.h"
#include "stream/packet_framing.h"

namespace surereel::detail {

struct IndexRequest {
  av::Input input;
  av::StreamChoice choice;
  /// `threads` is as `Options::num_threads`.
  DecoderSettings decoder;
  std::optional<std::filesystem::path> cache_folder{};
  /// From `StreamIndex::save`, or empty.
  std::string_view saved{};
  /// Decode it, whatever its container and its headers say.
  bool distrust = false;
  /// Sees every picture, if making the table takes decoding them.
  PictureObserver on_picture{};
  ClockOrigin clock = ClockOrigin::File;
};

/// An indexed video stream: all that is needed to make decoders for it, and no decoder. Threads,
/// views and forked children share it.
class StreamIndex {
 public:
  StreamIndex(const IndexRequest& request, Call& call);

  /// Its times are on the clock that was asked for.
  [[nodiscard]] const FrameTable& table() const noexcept { return *clocked_; }
  /// The time, on the file's clock, at which that one reads 0.
  [[nodiscard]] double origin() const noexcept { return origin_; }
  /// The table alone, which does not keep the source open.
  [[nodiscard]] std::shared_ptr<const FrameTable> shared_table() const { return clocked_; }
  [[nodiscard]] const VideoParameters& video() const noexcept { return *video_; }
  [[nodiscard]] const av::Input& input() const noexcept { return input_; }
  [[nodiscard]] const av::StreamChoice& choice() const noexcept { return choice_; }
  [[nodiscard]] const GopInspection& gops() const noexcept { return *gops_; }
  [[nodiscard]] Framing framing() const noexcept { return framing_; }
  /// Its MP4 edit list plays it at another speed, which its times leave out.
  [[nodiscard]] bool has_edit_rate() const noexcept { return has_edit_rate_; }

  /// Gives the packets that the table lists.
  [[nodiscard]] std::unique_ptr<av::Demuxer> open_demuxer(av::Probing probing, Call& call) const;
  [[nodiscard]] std::string save(Call& call) const;

 private:
  void find_table(av::Demuxer& demuxer, const IndexRequest& request, Call& call);
  void restore_table(SavedTable saved, av::Demuxer& demuxer, const IndexRequest& request,
                     Call& call);
  void make_table(av::Demuxer& demuxer, const IndexRequest& request, Call& call);
  /// Returns false, and leaves `saved` alone, if it cannot be trusted.
  bool adopt(SavedTable& saved, av::Demuxer& demuxer, Call& call);

  av::Input input_;
  av::StreamChoice choice_;
  std::int64_t pixel_limit_;
  int stream_index_ = 0;
  Framing framing_ = Framing::Unknown;
  bool has_edit_rate_ = false;
  std::optional<VideoParameters> video_;
  std::shared_ptr<FrameTable> table_ = std::make_shared<FrameTable>();
  /// The same table, unless its times have been moved.
  std::shared_ptr<FrameTable> clocked_ = table_;
  double origin_ = 0;
  std::optional<GopInspection> gops_;
};

}  // namespace surereel::detail
