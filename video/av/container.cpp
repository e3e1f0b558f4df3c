#include "av/container.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <stdexcept>

#include "av/compat.h"
#include "av/mp4_layout.h"
#include "av/network.h"
#include "av/playlist/part_opener.h"
#include "av/stream_probe.h"
#include "base/limits.h"
#include "base/printable.h"
#include "io/document.h"
#include "io/playlist/m3u8.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

using detail::Call;

bool names_other_files(std::string_view format) {
  constexpr std::array<std::string_view, 8> kLinkFormats{
      "hls", "hls,applehttp", "dash", "concat", "sdp", "imf", "vobsub", "avisynth"};
  return std::ranges::find(kLinkFormats, format) != kLinkFormats.end();
}

int deny_open(AVFormatContext* /*context*/, AVIOContext** /*opened*/, const char* /*url*/,
              int /*flags*/, AVDictionary** /*options*/) {
  return AVERROR(EPERM);
}

[[noreturn]] void throw_open_error(const std::string& source, int status, bool own_protocol) {
  if (status == AVERROR(ENOMEM)) {
    throw LimitError(source, fmt::format("its header asks for too much memory, or for more than "
                                         "{} streams",
                                         detail::kMostStreams));
  }
  if (own_protocol && status != AVERROR_INVALIDDATA) throw_network_error(source, status);
  throw FormatError(source, fmt::format("its header cannot be read ({}); it may be damaged or "
                                        "incomplete, so fetch or record it again",
                                        error_text(status)));
}

/// Opening would fail too, but in a way that blames the file.
void check_option_values(const OptionMap& options, const std::string& source) {
  for (const auto& [key, value] : options) {
    const Handle<AVFormatContext, avformat_free_context> trial(allocated(avformat_alloc_context()));
    const int status = av_opt_set(trial.get(), key.c_str(), value.c_str(), 0);
    if (status >= 0 || status == AVERROR_OPTION_NOT_FOUND) continue;
    throw std::invalid_argument(detail::printable(
        fmt::format(R"({}: ffmpeg_options cannot have "{}" for "{}")", source, value, key)));
  }
}

void check_stream_limit(const AVFormatContext& context, const std::string& source) {
  if (context.nb_streams <= detail::kMostStreams) return;
  throw LimitError(source, fmt::format("it has more than {} streams; copy out the one you need",
                                       detail::kMostStreams));
}

}  // namespace

Container::Container(const Input& input, Call& call, Economies economies)
    : economies_(std::move(economies)), playlist_(input.playlist) {
  detail::StorePtr shown = playlist_ ? detail::open_text_store(playlist_->text) : input.bytes;
  if (!playlist_ && input.seekable() && !economies_.only_type.empty()) {
    shown = without_other_tracks(shown, economies_.only_type, call);
  }
  if (input.bytes) io_ = std::make_unique<IoContext>(std::move(shown), guard_);
  try {
    open(input, call);
  } catch (const FormatError&) {
    // FFmpeg refuses all of a recording that stopped inside a fragment's header.
    const auto cut = io_ && !playlist_ ? find_cut_fragment(*input.bytes, 0, call) : std::nullopt;
    if (!cut) throw;
    io_ = std::make_unique<IoContext>(detail::part_of(input.bytes, {0, *cut}), guard_);
    open(input, call);
  }
  check_stream_limit(*context_, call.source());
  for (AVStream* stream : streams()) {
    claims_.push_back({tags_of(*stream->codecpar), stream->codecpar->video_delay});
    if (input.picture_files) input.picture_files->describe(*stream->codecpar);
  }
  probed_ = input.picture_files != nullptr;
}

Container::~Container() = default;

const AVInputFormat& Container::identify(const Input& input, Call& call) {
  if (playlist_) {
    const AVInputFormat* format = av_find_input_format(playlist_->format.c_str());
    if (format != nullptr) return *format;
    throw UnsupportedError(call.source(),
                           fmt::format("the loaded FFmpeg cannot read {}", playlist_->format));
  }
  InputFormat* format = nullptr;
  // A local file is judged by its bytes alone: by its name, FFmpeg takes a text file for video.
  const int score = enter(call, [&] {
    return av_probe_input_buffer2(io_->get(), &format, input.location.c_str(), nullptr, 0, 0);
  });
  if (score < 0) format = nullptr;
  // Newer FFmpegs know HLS only by its file's name.
  if (detail::hls::starts_as_playlist(io_->head())) format = av_find_input_format("hls");
  if (format == nullptr) {
    throw FormatError(call.source(), io_->head().empty()
                                         ? "it is empty; fetch or record it again"
                                         : "it is not a video in any format that FFmpeg knows");
  }
  const std::string_view name = format->name;
  if (!names_other_files(name)) return *format;
  // An SDP file leads only to RTP. The others' requests would not come through our stores.
  const bool readable = input.remote ? name == "sdp" : !name.starts_with("hls") && name != "dash";
  if (input.follow_links && readable) return *format;
  throw UnsupportedError(
      call.source(),
      fmt::format("it is a playlist ({}) that names other files or URLs; {}", name,
                  input.remote || input.follow_links
                      ? "open those, or a whole HLS playlist or DASH manifest of them"
                      : "pass follow_links if you trust it"));
}

void Container::open(const Input& input, Call& call) {
  const AVInputFormat* format = io_ ? &identify(input, call) : nullptr;
  const std::string_view name = format != nullptr ? format->name : "";
  if (playlist_) {
    parts_ = std::make_unique<PartOpener>(playlist_->make_parts(), guard_);
  } else if (input.links && name.starts_with("mov,")) {
    parts_ = std::make_unique<PartOpener>(data_references(input.links), guard_);
  }
  const OptionMap& given = input.demuxer_options;
  check_option_values(given, call.source());
  Dictionary options(options_to_open(input));
  const std::string& url = playlist_ ? playlist_->url : input.location;

  const int status = enter(call, [&] {
    // FFmpeg frees the context if it fails.
    AVFormatContext* context = avformat_alloc_context();
    if (context == nullptr) return AVERROR(ENOMEM);
    context->pb = io_ ? io_->get() : nullptr;
    // Once interrupted, DASH gives empty packets for ever. It waits only in our own callbacks.
    if (name != "dash") context->interrupt_callback = guard_.interrupt();
    context->max_streams = 4 * detail::kMostStreams;
    if (economies_.first_fragment) context->flags |= AVFMT_FLAG_IGNIDX;
    if (!input.follow_links) context->io_open = deny_open;
    if (parts_) parts_->attach_to(*context);
    const int result = avformat_open_input(&context, url.c_str(), const_cast<InputFormat*>(format),
                                           options.address());
    context_.reset(context);
    return result;
  });
  if (status < 0) throw_open_error(call.source(), status, !io_);
  if (const OptionMap unknown = options.left_of(given); !unknown.empty()) {
    throw std::invalid_argument(detail::printable(fmt::format(
        "{}: ffmpeg_options has \"{}\", which neither the protocol nor the {} demuxer knows",
        call.source(), unknown.begin()->first, format_name())));
  }
}

int Container::read_packet(AVPacket& packet, Call& call) {
  const int status = enter(call, [&] { return av_read_frame(context_.get(), &packet); });
  if (!playlist_ || status != AVERROR_INVALIDDATA) return status;
  // DASH may look for a segment after the last, and call it bad data that there is none.
  if (playlist_->format == "dash" && !parts_->any_is_open()) return AVERROR_EOF;
  throw ReadError(call.source(), "one of its segments is too damaged to be read", EBADMSG);
}

bool Container::self_contained() const { return io_ && !names_other_files(format_name()); }

void Container::probe_streams(std::int64_t pixel_limit, Call& call) {
  if (std::exchange(probed_, true)) return;
  StreamProbe probe(*this);
  AVDictionary** options = probe.prepare(pixel_limit);
  // Its failure is no verdict: another stream may be at fault, and decoding will tell.
  enter(call, [&] { return avformat_find_stream_info(context_.get(), options); });
  check_stream_limit(*context_, call.source());
}

}  // namespace surereel::av
