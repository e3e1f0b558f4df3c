#include "av/playlist/part_opener.h"

#include "av/compat.h"
#include "io/text.h"

namespace surereel::av {
namespace {

std::optional<detail::ByteExtent> range_in(AVDictionary** options) {
  const auto number = [&](const char* key) -> std::int64_t {
    const AVDictionaryEntry* entry =
        options != nullptr ? av_dict_get(*options, key, nullptr, 0) : nullptr;
    return entry != nullptr ? detail::leading_number<std::int64_t>(entry->value).value_or(0) : 0;
  };
  const detail::ByteExtent range{number("offset"), number("end_offset")};
  return range.size() > 0 ? std::optional(range) : std::nullopt;
}

}  // namespace

void PartOpener::attach_to(AVFormatContext& context) {
  context.opaque = this;
  context.io_open = open;
  set_io_close<close>(context);
}

int PartOpener::open(AVFormatContext* context, AVIOContext** opened, const char* url, int /*flags*/,
                     AVDictionary** options) {
  auto& self = *static_cast<PartOpener*>(context->opaque);
  return self.guard_.callback([&](detail::Call& call) {
    detail::StorePtr bytes = self.parts_->open(url, range_in(options), call);
    if (!bytes) return AVERROR(ENOENT);
    auto io = std::make_unique<IoContext>(std::move(bytes), self.guard_);
    AVIOContext* const own = io->get();
    self.open_.emplace(own, std::move(io));
    *opened = own;
    return 0;
  });
}

void PartOpener::close(AVFormatContext* context, AVIOContext* opened) {
  static_cast<PartOpener*>(context->opaque)->open_.erase(opened);
}

}  // namespace surereel::av
