#include "av/input.h"

#include "av/network.h"
#include "surereel/error.h"

namespace surereel::av {

Input open_input(const Source& source, const Options& options, detail::Call& call) {
  Input input;
  input.follow_links = options.follow_links;
  input.options = input.demuxer_options = options.ffmpeg_options;
  const Source::Origin& origin = source.origin();
  if (const auto* path = std::get_if<std::filesystem::path>(&origin)) {
    input.bytes = detail::open_file_store(*path, call);
    if (options.follow_links) input.location = "file:" + std::filesystem::absolute(*path).string();
  } else if (const auto* url = std::get_if<Source::Url>(&origin)) {
    input.remote = input.follow_links = true;
    input.location = url->text;
    if (url->text.starts_with("http://") || url->text.starts_with("https://")) {
      input.bytes = open_http_store(url->text, input.demuxer_options, call);
    }
  } else if (const auto* pipe = std::get_if<Source::Pipe>(&origin)) {
    input.bytes = detail::open_pipe_store(pipe->descriptor);
  } else if (const auto* bytes = std::get_if<Source::Bytes>(&origin)) {
    input.bytes = detail::open_memory_store(*bytes);
  } else {
    input.bytes =
        detail::open_reader_store(std::get<std::shared_ptr<Source::Reader>>(origin), call);
  }
  if (input.follow_links && input.location.empty()) {
    input.location = "file:" + (std::filesystem::current_path() / "").string();
  }
  if (input.size() == 0) throw FormatError(call.source(), "it is empty; fetch or record it again");
  return input;
}

}  // namespace surereel::av
