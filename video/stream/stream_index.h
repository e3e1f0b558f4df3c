#pragma once

// Note: the index
//
// One StreamIndex owns all that is known of a stream, and only ever learns more. Views, pickles and
// the cache all have it from here. Callers ask it about a GOP, and never how its table was made.
//
// An MP4's sample table is taken at its word on opening, and each GOP is checked when it is first
// used. Should one be found out of order, the file is scanned, and that table replaces the first.
//
// Invariant: the count of frames and their times never change. Only which packet gives which can.

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "index/saved_table.h"
#include "stream/gop_inspection.h"
#include "stream/index_cache.h"
#include "stream/stream_source.h"
#include "stream/tables.h"

namespace surereel::detail {

struct IndexRequest {
  av::Input input;
  av::StreamChoice choice;
  /// `threads` is as `Options::num_threads`.
  DecoderSettings decoder;
  std::optional<std::filesystem::path> cache_folder{};
  /// From `StreamIndex::save`, or empty.
  std::string_view saved{};
  ClockOrigin clock = ClockOrigin::File;
  /// As `ScanRequest::on_picture`.
  PictureObserver on_picture{};
  /// A demuxer of this stream that may be used up, to spare reading the headers again.
  av::Demuxer* opened = nullptr;
};

/// An indexed video stream: all that is needed to make decoders for it, and no decoder. Threads,
/// views and forked children share it.
class StreamIndex {
 public:
  StreamIndex(const IndexRequest& request, Call& call);

  /// Its times are on the clock that was asked for. It stays valid if a better one replaces it.
  [[nodiscard]] const FrameTable& table() const { return known_->latest().table(); }
  /// The time, on the file's clock, at which that one reads 0.
  [[nodiscard]] double origin() const noexcept { return origin_; }
  /// What it knows, which does not keep the source open.
  [[nodiscard]] std::shared_ptr<const KnownTable> knowledge() const { return known_; }
  [[nodiscard]] GopInspection gops() const { return {known_->latest(), *video_, *input().bytes}; }
  /// The same, once it is sure which packets give these frames.
  [[nodiscard]] GopInspection gops_for(std::span<const FrameNumber> frames, Call& call) const;

  [[nodiscard]] const VideoParameters& video() const noexcept { return *video_; }
  [[nodiscard]] const StreamSource& source() const noexcept { return source_; }
  [[nodiscard]] const av::Input& input() const noexcept { return source_.input; }
  /// Its MP4 edit list plays it at another speed, which its times leave out.
  [[nodiscard]] bool has_edit_rate() const noexcept { return has_edit_rate_; }

  /// Gives the packets that the table lists.
  [[nodiscard]] std::unique_ptr<av::Demuxer> open_demuxer(av::Probing probing, Call& call) const {
    return source_.open(probing, call);
  }
  [[nodiscard]] std::string save(Call& call) const;

 private:
  [[nodiscard]] FrameTable find_table(av::Demuxer& demuxer, const IndexRequest& request,
                                      Call& call);
  [[nodiscard]] FrameTable restore_table(SavedTable saved, av::Demuxer& demuxer,
                                         const IndexRequest& request, Call& call);
  /// Returns false if it cannot be trusted.
  bool adopt(SavedTable& saved, av::Demuxer& demuxer, Call& call);
  [[nodiscard]] Scanned scan(av::Demuxer& demuxer, const PictureObserver& on_picture,
                             Call& call) const;
  [[nodiscard]] std::optional<CacheEntry> cache_entry(Call& call) const;
  [[nodiscard]] FrameTable on_own_clock(FrameTable table) const;
  [[nodiscard]] FrameTable stored() const;

  StreamSource source_;
  DecoderSettings decoder_;
  std::optional<std::filesystem::path> cache_folder_;
  int stream_index_ = 0;
  bool has_edit_rate_ = false;
  std::optional<VideoParameters> video_;
  std::shared_ptr<const KnownTable> known_;
  double origin_ = 0;
  /// If `origin_` is not 0: the frames' times and the end's on the file's clock, to be saved.
  std::vector<double> file_times_;
};

[[noreturn]] void throw_disordered(const std::string& source);

}  // namespace surereel::detail
