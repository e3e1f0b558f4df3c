#include <algorithm>
#include <thread>

#include "av/compat.h"
#include "av/playlist/playlist.h"
#include "av/playlist/segment.h"
#include "av/stream_choice.h"
#include "io/document.h"
#include "io/playlist/mpd.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

using namespace std::chrono_literals;
using detail::Call;
using detail::StorePtr;

class DashParts final : public Parts {
 public:
  DashParts(std::shared_ptr<const Links> links, std::string address,
            detail::dash::Manifest manifest, int variant)
      : links_(std::move(links)),
        address_(std::move(address)),
        manifest_(std::move(manifest)),
        variant_(variant) {}

  StorePtr open(std::string_view url, std::optional<detail::ByteExtent> range,
                Call& call) override {
    if (url == Links::as_url(address_)) {
      return detail::open_text_store(
          detail::dash::with_only(variant_, links_->read(address_, call).text));
    }
    Links::Part part{Links::resolve(address_, url, call), range};
    // At a live stream's edge, FFmpeg asks for a segment before it is there.
    const auto patience = std::chrono::steady_clock::now() + (manifest_.live ? 30s : 0s);
    for (;;) {
      try {
        return open_checked(part, call);
      } catch (const ReadError& error) {
        // S3 says that a key is missing only to those who may list its bucket.
        const bool absent = error.error_number() == ENOENT || error.error_number() == EACCES;
        if (absent && manifest_.is_past_the_end(url)) return nullptr;
        if (!absent || std::chrono::steady_clock::now() >= patience) throw;
      }
      for (auto left = 500ms; left > 0ms; left -= Call::kWaitSlice, call.check()) {
        std::this_thread::sleep_for(Call::kWaitSlice);
      }
    }
  }

 private:
  StorePtr open_checked(Links::Part& part, Call& call) const {
    OpenSegment segment;
    on_part(part.address, call,
            [&](Call& own) { segment = open_segment(*links_, part, {}, manifest_.live, own); });
    // One with a header is an initialisation section, or a whole file.
    if (segment.head.find("ftyp") != 4) {
      segment.bytes = detail::checked_segment(
          segment.bytes,
          std::make_shared<detail::SegmentHistory>(detail::SegmentHistory{segment.format}));
    }
    return named_part(segment.bytes, part.address);
  }

  std::shared_ptr<const Links> links_;
  std::string address_;
  detail::dash::Manifest manifest_;
  int variant_;
};

}  // namespace

Playlist open_dash(const Links::Document& document, const std::shared_ptr<const Links>& links,
                   const std::string& stream, Call& call) {
  if (!kDashHandsOverItsRequests) {
    throw UnsupportedError(call.source(),
                           "it is DASH, whose lost segments FFmpeg hides before version 9; use "
                           "FFmpeg 9, or its HLS playlist, or copy it to one file with ffmpeg");
  }
  const detail::dash::Manifest manifest(document.text);
  if (manifest.periods > 1) {
    throw UnsupportedError(call.source(),
                           "it is DASH in several periods, of which FFmpeg would read only one");
  }
  const StreamChoice choice = StreamChoice::parse(stream);
  const auto& variants = manifest.variants;
  const int number = variant_number(choice, variants.size(), call).value_or(0);
  const auto best =
      std::ranges::max_element(variants, {}, &detail::dash::Manifest::Variant::bandwidth);
  const int variant =
      choice.rule == StreamChoice::Rule::Best ? static_cast<int>(best - variants.begin()) : number;
  return {.format = "dash",
          .text = detail::dash::with_only(variant, document.text),
          .url = Links::as_url(document.address),
          .make_parts =
              [links, address = document.address, manifest, variant] {
                return std::make_unique<DashParts>(links, address, manifest, variant);
              },
          .videos_before = number,
          .has_other_variants = variants.size() > 1};
}

}  // namespace surereel::av
