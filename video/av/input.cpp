#include "av/input.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <stdexcept>

#include "av/http_options.h"
#include "av/mp4_layout.h"
#include "io/http/http_store.h"
#include "io/url.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

using detail::ByteExtent;
using detail::Call;
using detail::StorePtr;

[[noreturn]] void throw_empty(const Call& call) {
  throw FormatError(call.source(), "it is empty; fetch or record it again");
}

/// An extent that ends at INT64_MAX runs to the end.
StorePtr cut_to(StorePtr whole, ByteExtent extent, const Call& call) {
  if (extent.begin == 0 && extent.end == INT64_MAX) return whole;
  if (!whole || !whole->size()) {
    throw UnsupportedError(call.source(), "it cannot seek, so no range of it can be read");
  }
  if (extent.end == INT64_MAX) extent.end = std::max(*whole->size(), extent.begin);
  if (extent.end > *whole->size()) {
    throw ReadError(call.source(), "the range runs past the end of the file", EINVAL);
  }
  return detail::part_of(std::move(whole), extent);
}

StorePtr open_data_uri(std::string_view uri, const Call& call) {
  const std::size_t comma = uri.find(',');
  if (comma == std::string_view::npos)
    throw FormatError(call.source(), "it has no comma before its data");
  auto bytes = std::make_shared<std::string>(detail::percent_decoded(uri.substr(comma + 1)));
  if (uri.substr(0, comma).ends_with(";base64")) {
    std::string text = std::move(*bytes);
    std::erase_if(text, [](char each) { return each == '\n' || each == '\r' || each == ' '; });
    if (text.size() > INT32_MAX) throw LimitError(call.source(), "it is over 2 GB; pass its bytes");
    bytes->assign(text.size(), '\0');
    const int size = av_base64_decode(reinterpret_cast<std::uint8_t*>(bytes->data()), text.c_str(),
                                      static_cast<int>(bytes->size()));
    if (size < 0) throw FormatError(call.source(), "its data is not valid base64");
    bytes->resize(size);
  }
  return detail::open_memory_store({std::as_bytes(std::span(*bytes)), bytes});
}

/// FFmpeg fetches a playlist again, and hands its headers on wherever it is redirected.
void prepare_for_playlist(Input& input, const detail::http::Settings& settings,
                          const std::string& target) {
  input.follow_links = true;
  input.location = settings.url;
  input.tls_options = tls_options_for(settings.tls);
  // They are among `tls_options` now. Here they would be unknown to a playlist without TLS.
  for (const char* key : {"tls_verify", "ca_file", "cafile", "cert_file", "key_file"}) {
    input.options.erase(key);
  }
  input.options.erase("headers");
  if (settings.headers.empty()) return;
  if (detail::UrlParts(target).origin() == detail::UrlParts(settings.url).origin()) {
    input.options["headers"] = fmt::format("{}\r\n", fmt::join(settings.headers, "\r\n"));
  } else {
    input.location = target;
  }
}

/// Sets `range` to the part of the store that is meant.
void open_remote(Input& input, const std::string& url, ByteExtent& range, const Options& options,
                 Call& call) {
  auto settings = detail::http::settings_for(url, options.storage_options);
  const HttpKeys keys = take_http_keys(input.demuxer_options, settings, call.source());
  if (!keys.ignored.empty()) {
    throw std::invalid_argument(keys.ignored.front() +
                                " in ffmpeg_options: use timeout, and retries in storage_options");
  }
  const auto is_all = [](ByteExtent extent) { return extent.size() == INT64_MAX; };
  if (is_all(range)) range = keys.window;
  if (!is_all(range)) settings.forward_only = false;
  auto opened = detail::http::open_store(settings, range, call);
  input.bytes = std::move(opened.bytes);
  input.follow_links = false;
  if (is_all(range) && !settings.s3) prepare_for_playlist(input, settings, opened.target);
}

}  // namespace

Input open_input(const Source& source, const Options& options, Call& call) {
  Input input;
  input.follow_links = options.follow_links;
  input.options = input.demuxer_options = options.ffmpeg_options;
  ByteExtent range{0, INT64_MAX};
  if (const auto& part = source.range()) range = {part->offset, part->offset + part->size};
  if (range.size() == 0) throw_empty(call);

  const Source::Origin& origin = source.origin();
  if (const auto* path = std::get_if<std::filesystem::path>(&origin)) {
    input.bytes = detail::open_file_store(*path, call);
    if (options.follow_links) input.location = "file:" + std::filesystem::absolute(*path).string();
  } else if (const auto* url = std::get_if<Source::Url>(&origin)) {
    input.remote = !detail::is_data_uri(url->text);
    if (!input.remote) {
      input.bytes = open_data_uri(url->text, call);
    } else if (detail::is_http_url(url->text) || url->text.starts_with("s3://")) {
      open_remote(input, url->text, range, options, call);
    } else {
      input.follow_links = true;
      input.location = url->text;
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
  if (input.follow_links && !input.remote) {
    input.tls_options = tls_options_for(detail::http::tls_for(options.storage_options));
    if (input.location.empty()) {
      input.location = "file:" + (std::filesystem::current_path() / "").string();
    }
  }
  input.bytes = cut_to(std::move(input.bytes), range, call);
  if (input.size() == 0) throw_empty(call);
  if (input.is_slow()) input.headers = hold_headers(*input.bytes, call);
  return input;
}

}  // namespace surereel::av
