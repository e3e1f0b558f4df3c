#include "av/data_uri.h"

#include "av/ffmpeg.h"
#include "io/url.h"
#include "surereel/error.h"

namespace surereel::av {

detail::StorePtr open_data_uri(std::string_view uri, const detail::Call& call) {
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

}  // namespace surereel::av
