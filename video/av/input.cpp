#include "av/input.h"

#include <algorithm>

#include "av/data_uri.h"
#include "av/http_options.h"
#include "av/mp4_layout.h"
#include "av/network.h"
#include "av/playlist/playlist.h"
#include "io/document.h"
#include "io/playlist/concat_list.h"
#include "io/playlist/m3u8.h"
#include "io/playlist/mpd.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

using detail::ByteExtent;
using detail::Call;

[[noreturn]] void throw_empty(const Call& call) {
  throw FormatError(call.source(), "it is empty; fetch or record it again");
}

/// FFmpeg reads as much to tell a format.
constexpr std::size_t kSniffedBytes = 2048;

bool starts_as_playlist(std::string_view head) {
  return detail::hls::starts_as_playlist(head) || detail::dash::starts_as_manifest(head);
}

/// What a pipe or a download gave is kept, so that it can be read again.
void keep_text(Input& input, const std::string& text) {
  if (!input.seekable()) input.bytes = detail::open_text_store(text);
}

void open_playlist(Input& input, const Links::Document& document,
                   const std::shared_ptr<const Links>& links, const Options& options, Call& call) {
  keep_text(input, document.text);
  input.playlist =
      std::make_shared<Playlist>(detail::hls::starts_as_playlist(document.text)
                                     ? open_hls(document, links, options.stream, call)
                                     : open_dash(document, links, options.stream, call));
}

void open_remote(Input& input, const std::string& url, ByteExtent range, const Options& options,
                 Call& call) {
  refuse_protocol_keys(options.ffmpeg_options);
  auto settings = detail::http::settings_for(url, options.storage_options, call.source());
  apply_whitelist(whitelist_in(options.ffmpeg_options), settings, call.source());
  input.demuxer_options.erase("protocol_whitelist");
  auto opened = detail::http::open_store(std::move(settings), range, call);
  input.follow_links = range.size() == INT64_MAX;
  if (input.follow_links && starts_as_playlist(detail::peek(opened.bytes, kSniffedBytes, call))) {
    Links::Document document{detail::http::read_document(opened, call)};
    document.address = opened.settings.s3 ? url : opened.target.text;
    input.bytes = opened.bytes;
    open_playlist(input, document, std::make_shared<Links>(options, opened.settings), options,
                  call);
    return;
  }
  input.bytes = opened.bytes;
  // Its extension helps to tell a bare stream.
  if (input.follow_links && !opened.settings.s3) {
    input.location = opened.settings.url.origin + opened.settings.url.path;
  }
}

/// `address` is what its links are relative to.
void follow_local_links(Input& input, const std::string& address, const Options& options,
                        Call& call) {
  input.location = Links::as_url(address);
  input.links = std::make_shared<Links>(options, std::nullopt);
  const std::string head = detail::peek(input.bytes, kSniffedBytes, call);
  if (starts_as_playlist(head)) {
    open_playlist(input, {detail::read_all(*input.bytes, call), address}, input.links, options,
                  call);
  } else if (detail::starts_as_concat_list(head)) {
    const std::string text = detail::read_all(*input.bytes, call);
    keep_text(input, text);
    if (std::ranges::none_of(detail::names_in_concat_list(text), detail::is_http_url)) return;
    throw UnsupportedError(
        call.source(),
        "it is a concat list that names HTTP URLs, which FFmpeg would fetch by "
        "rules of its own; open them one by one, or name them in an HLS playlist");
  }
}

}  // namespace

Input open_input(const Source& source, const Options& options, Call& call) {
  Input input;
  input.follow_links = options.follow_links;
  input.demuxer_options = options.ffmpeg_options;
  ByteExtent range = detail::kWholeFile;
  if (const auto& part = source.range()) range = {part->offset, part->offset + part->size};
  if (range.size() == 0) throw_empty(call);

  const Source::Origin& origin = source.origin();
  const auto* path = std::get_if<std::filesystem::path>(&origin);
  if (path != nullptr) {
    input.bytes = detail::open_file_store(*path, call);
  } else if (const auto* url = std::get_if<Source::Url>(&origin)) {
    input.remote = !detail::is_data_uri(url->text);
    if (!input.remote) {
      input.bytes = open_data_uri(url->text, call);
    } else if (detail::is_http_url(url->text) || detail::scheme_of(url->text) == "s3") {
      open_remote(input, url->text, range, options, call);
    } else {
      input.follow_links = true;
      input.location = url->text;
      input.camera_options = camera_options(url->text, options, call.source());
    }
  } else if (const auto* pipe = std::get_if<Source::Pipe>(&origin)) {
    input.bytes = detail::open_pipe_store(pipe->descriptor);
  } else if (const auto* bytes = std::get_if<Source::Bytes>(&origin)) {
    input.bytes = detail::open_memory_store(*bytes);
  } else if (const auto* images = std::get_if<Source::Images>(&origin)) {
    input.bytes = input.picture_files =
        std::make_shared<PictureFiles>(*images, options.pixel_limit, call);
  } else {
    input.bytes =
        detail::open_reader_store(std::get<std::shared_ptr<Source::Reader>>(origin), call);
  }
  input.bytes = detail::cut_to(std::move(input.bytes), range, call);
  if (input.size() == 0) throw_empty(call);
  if (input.follow_links && !input.remote) {
    follow_local_links(
        input,
        path != nullptr ? std::filesystem::absolute(*path) : std::filesystem::current_path() / "",
        options, call);
  }
  if (input.is_slow()) input.headers = hold_headers(*input.bytes, call);
  return input;
}

}  // namespace surereel::av
