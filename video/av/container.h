#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "av/callback_guard.h"
#include "av/colour_tags.h"
#include "av/handles.h"
#include "av/input.h"
#include "av/io_context.h"

namespace surereel::av {

class PartOpener;

/// What a container's own header says of a video stream. Probing overwrites it with what the first
/// pictures say.
struct StreamClaims {
  ColourTags tags;
  int reorder_depth = 0;
};

/// What its reader can do without, which makes a container quicker to open and to probe.
struct Economies {
  /// Of a fragmented MP4, only the first fragment is looked at to open it.
  bool first_fragment = false;
  /// If set, streams of any other type than this may be missing, or left unprobed.
  std::string only_type{};
  /// A video stream's pixel format may stay unknown.
  bool no_pixel_format = false;
};

/// An open format context: a file's headers, with its errors turned into ours.
class Container {
 public:
  Container(const Input& input, detail::Call& call, Economies economies = {});
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;
  ~Container();

  /// Decodes a little of each stream, to learn what the headers leave out. Only the first call
  /// does anything, and it must come before any packet is read.
  void probe_streams(std::int64_t pixel_limit, detail::Call& call);

  /// Returns the status of `av_read_frame`. Bad data in a playlist throws, since FFmpeg would lose
  /// the segments after it.
  int read_packet(AVPacket& packet, detail::Call& call);

  /// Runs a function of FFmpeg's that may read from the source.
  template <class Function>
  int enter(detail::Call& call, Function&& function) {
    errno = 0;
    const int status = guard_.enter(call, std::forward<Function>(function));
    if (status < 0) throw_if_out_of_memory();
    return status;
  }

  [[nodiscard]] AVFormatContext& context() const noexcept { return *context_; }
  [[nodiscard]] std::span<AVStream* const> streams() const noexcept {
    return {context_->streams, context_->nb_streams};
  }
  [[nodiscard]] std::string_view format_name() const { return context_->iformat->name; }
  [[nodiscard]] bool is_mp4() const { return format_name().starts_with("mov,"); }
  [[nodiscard]] bool is_matroska() const { return format_name().starts_with("matroska"); }
  [[nodiscard]] bool is_flv() const { return format_name() == "flv"; }
  /// Null when FFmpeg's own protocols do the reading.
  [[nodiscard]] const IoContext* io() const noexcept { return io_.get(); }
  [[nodiscard]] StreamClaims claims_of(const AVStream& stream) const {
    return stream.index < std::ssize(claims_) ? claims_[stream.index] : StreamClaims{};
  }
  [[nodiscard]] const Economies& economies() const noexcept { return economies_; }
  [[nodiscard]] bool probed() const noexcept { return probed_; }
  /// Whether the packets come from the source's own bytes, and not from files that it names.
  [[nodiscard]] bool self_contained() const;
  /// Null unless it is HLS or DASH.
  [[nodiscard]] const Playlist* playlist() const noexcept { return playlist_.get(); }

 private:
  [[nodiscard]] const AVInputFormat& identify(const Input& input, detail::Call& call);
  void open(const Input& input, detail::Call& call);

  Economies economies_;
  std::shared_ptr<const Playlist> playlist_;
  CallbackGuard guard_;
  std::unique_ptr<IoContext> io_;
  std::unique_ptr<PartOpener> parts_;
  InputPtr context_;
  std::vector<StreamClaims> claims_;
  bool probed_ = false;
};

}  // namespace surereel::av
