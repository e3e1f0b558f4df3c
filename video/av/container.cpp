#include "av/container.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <stdexcept>

#include "av/codec_context.h"
#include "av/compat.h"
#include "av/network.h"
#include "base/limits.h"
#include "base/printable.h"
#include "io/url.h"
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

Container::Container(const Input& input, Call& call, Fragments fragments)
    : tls_options_(input.tls_options), home_(detail::UrlParts(input.location).origin()) {
  if (input.bytes) io_ = std::make_unique<IoContext>(input.bytes, guard_);
  open(input, fragments, call);
  check_stream_limit(*context_, call.source());
  for (AVStream* stream : streams()) {
    claims_.push_back({tags_of(*stream->codecpar), stream->codecpar->video_delay});
    if (input.picture_files) input.picture_files->describe(*stream->codecpar);
  }
  probed_ = input.picture_files != nullptr;
}

const AVInputFormat& Container::identify(const Input& input, Call& call) {
  InputFormat* format = nullptr;
  // A local file is judged by its bytes alone: by its name, FFmpeg takes a text file for video.
  const int score = enter(call, [&] {
    return av_probe_input_buffer2(io_->get(), &format, input.location.c_str(), nullptr, 0, 0);
  });
  if (score < 0) format = nullptr;
  // Newer FFmpegs know HLS only by its file's name.
  if (io_->head().starts_with("#EXTM3U")) format = av_find_input_format("hls");
  if (format == nullptr) {
    throw FormatError(call.source(), io_->head().empty()
                                         ? "it is empty; fetch or record it again"
                                         : "it is not a video in any format that FFmpeg knows");
  }
  if (names_other_files(format->name) && !input.follow_links) {
    throw UnsupportedError(
        call.source(),
        fmt::format("it is a playlist ({}) that names other files or URLs; {}", format->name,
                    input.remote ? "it can be read only from a whole http or https URL"
                                 : "pass follow_links if you trust it"));
  }
  return *format;
}

int Container::open_part(AVFormatContext* context, AVIOContext** opened, const char* url, int flags,
                         AVDictionary** options) {
  auto& self = *static_cast<Container*>(context->opaque);
  return self.guard_.callback([&](Call& call) {
    std::string_view address = url;
    if (address.starts_with("crypto"))
      address.remove_prefix(std::min<std::size_t>(7, address.size()));
    const std::string origin = detail::UrlParts(address).origin();
    if (options != nullptr) {
      // FFmpeg hands a playlist's headers on to any host, and its TLS options to none.
      if (origin != self.home_) av_dict_set(options, "headers", nullptr, 0);
      for (const auto& [key, value] : self.tls_options_) {
        av_dict_set(options, key.c_str(), value.c_str(), 0);
      }
    }
    const int status = self.ffmpegs_open_(context, opened, url, flags, options);
    if (status == AVERROR(EIO) && origin.starts_with("https")) {
      throw ReadError(call.source(),
                      "cannot read a part that it names; if that server's certificate is not "
                      "trusted, set \"verify\" in storage_options to the path of its CA's, or to "
                      "false to turn the check off",
                      EIO);
    }
    if (status < 0) throw_network_error(call.source(), status, "a part that it names");
    return status;
  });
}

void Container::open(const Input& input, Fragments fragments, Call& call) {
  const AVInputFormat* format = io_ ? &identify(input, call) : nullptr;
  const std::string_view name = format != nullptr ? format->name : "";
  // Its parts need the connection's headers and cookies, which only FFmpeg's own can hand on.
  if (names_other_files(name) && input.remote) io_.reset();

  const OptionMap& given = io_ ? input.demuxer_options : input.options;
  check_option_values(given, call.source());
  Dictionary options(given);
  if (!io_) {
    for (const auto& [key, value] : tls_options_) options.set(key, value);
  }
  if (!input.follow_links) {
    options.set("protocol_whitelist", "none");
  } else if (!options.contains("protocol_whitelist")) {
    options.set("protocol_whitelist",
                std::string(kNetworkProtocols) + (input.remote ? "" : ",file"));
  }
  if (input.follow_links && !input.remote) options.set("enable_drefs", "1");

  const int status = enter(call, [&] {
    // FFmpeg frees the context if it fails.
    AVFormatContext* context = avformat_alloc_context();
    if (context == nullptr) return AVERROR(ENOMEM);
    context->pb = io_ ? io_->get() : nullptr;
    context->interrupt_callback = guard_.interrupt();
    context->max_streams = 4 * detail::kMostStreams;
    if (fragments == Fragments::First) context->flags |= AVFMT_FLAG_IGNIDX;
    if (!input.follow_links) context->io_open = deny_open;
    // HLS passes over a segment that it cannot open, which would renumber the frames after it.
    if (name.starts_with("hls")) {
      context->opaque = this;
      ffmpegs_open_ = std::exchange(context->io_open, open_part);
    }
    const int result = avformat_open_input(&context, input.location.c_str(),
                                           const_cast<InputFormat*>(format), options.address());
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

bool Container::self_contained() const { return io_ && !names_other_files(format_name()); }

void Container::probe_streams(std::int64_t pixel_limit, Call& call) {
  if (std::exchange(probed_, true)) return;
  struct PerStream {
    std::vector<AVDictionary*> options;
    ~PerStream() {
      for (AVDictionary*& entries : options) av_dict_free(&entries);
    }
  } each{std::vector<AVDictionary*>(context_->nb_streams)};
  for (AVDictionary*& entries : each.options) {
    av_dict_set_int(&entries, "log_level_offset", kQuietLogOffset, 0);
    av_dict_set_int(&entries, "max_pixels", padded_pixel_limit(pixel_limit), 0);
  }
  // Newer FFmpeg would report the container's tags over the bitstream's. They stay in the claims.
  for (std::size_t index = 0; index < claims_.size(); ++index) {
    AVCodecParameters& codec = *context_->streams[index]->codecpar;
    const AVCodecID id = codec.codec_id;
    if (id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC || id == AV_CODEC_ID_VP9 ||
        id == AV_CODEC_ID_AV1 || id == AV_CODEC_ID_MPEG2VIDEO) {
      set_tags(codec, {});
    }
    constexpr int kBareHevcRecord = 23;
    if (kHevcGrainCrashes && id == AV_CODEC_ID_HEVC && codec.extradata_size <= kBareHevcRecord) {
      // With no room for a picture, the decoder stops at the parameter sets, which are enough.
      codec.width = codec.height = 0;
      av_dict_set_int(&each.options[index], "max_pixels", 1, 0);
    }
  }
  // Its failure is no verdict: another stream may be at fault, and decoding will tell.
  enter(call, [&] { return avformat_find_stream_info(context_.get(), each.options.data()); });
  check_stream_limit(*context_, call.source());
}

}  // namespace surereel::av
