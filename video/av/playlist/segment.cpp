#include "av/playlist/segment.h"

#include <algorithm>

#include "av/handles.h"
#include "io/document.h"

namespace surereel::av {
namespace {

using detail::Call;
using detail::StorePtr;

/// AES-128 in CBC mode with PKCS #7 padding. It cannot seek.
class DecryptedStore final : public detail::ByteStore {
 public:
  DecryptedStore(StorePtr bytes, const Cipher& cipher) : bytes_(std::move(bytes)), iv_(cipher.iv) {
    av_aes_init(aes_.get(), cipher.key.data(), 8 * kBlock, 1);
  }

  std::size_t read(std::int64_t /*offset*/, std::span<std::byte> into, Call& call) override {
    while (plain_.empty() && !ended_) decrypt_more(call);
    const std::size_t count = plain_.copy(reinterpret_cast<char*>(into.data()), into.size());
    plain_.erase(0, count);
    return count;
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return std::nullopt; }
  void check_unchanged(Call& call) const override { bytes_->check_unchanged(call); }

 private:
  static constexpr std::size_t kBlock = 16;

  void decrypt_more(Call& call) {
    std::string more(std::size_t{32} << 10, '\0');
    more.resize(bytes_->read(offset_, std::as_writable_bytes(std::span(more)), call));
    offset_ += std::ssize(more);
    encrypted_ += more;
    ended_ = more.empty();
    if (encrypted_.empty()) return;
    // The last block waits until it is known whether it is the one with the padding.
    plain_.resize((encrypted_.size() - (ended_ ? 0 : 1)) / kBlock * kBlock);
    av_aes_crypt(aes_.get(), reinterpret_cast<std::uint8_t*>(plain_.data()),
                 reinterpret_cast<const std::uint8_t*>(encrypted_.data()),
                 static_cast<int>(plain_.size() / kBlock), iv_.data(), 1);
    encrypted_.erase(0, plain_.size());
    if (!ended_) return;
    const std::size_t padding = plain_.empty() ? 0 : static_cast<std::uint8_t>(plain_.back());
    if (padding == 0 || padding > kBlock) {
      detail::throw_bad_segment(call, "it is cut short, or its key is wrong");
    }
    plain_.resize(plain_.size() - padding);
  }

  StorePtr bytes_;
  Handle<AVAES, av_free> aes_{allocated(av_aes_alloc())};
  detail::hls::Key::Block iv_;
  std::int64_t offset_ = 0;
  std::string encrypted_;
  std::string plain_;
  bool ended_ = false;
};

/// For the formats that no standard allows in a playlist, but that FFmpeg can read from one.
std::string probed_format(std::string head) {
  const auto size = static_cast<int>(head.size());
  head.resize(head.size() + AVPROBE_PADDING_SIZE);
  AVProbeData data{
      .filename = "", .buf = reinterpret_cast<std::uint8_t*>(head.data()), .buf_size = size};
  int score = 0;
  const AVInputFormat* format = av_probe_input_format3(&data, 1, &score);
  if (format == nullptr || score <= AVPROBE_SCORE_RETRY) return {};
  const std::string name = format->name;
  return name.ends_with("_pipe") ? "" : name;  // a still picture
}

}  // namespace

OpenSegment open_segment(const Links& links, Links::Part& part, const std::optional<Cipher>& cipher,
                         bool live, Call& call) {
  OpenSegment segment{links.open(part, call)};
  const std::optional<std::int64_t> size = segment.bytes->size();
  if (cipher) segment.bytes = std::make_shared<DecryptedStore>(segment.bytes, *cipher);
  segment.head = detail::peek(segment.bytes, detail::kSegmentHeadBytes, call);
  if (segment.head.empty()) detail::throw_bad_segment(call, "it is empty");
  segment.format = detail::segment_format(segment.head);
  if (segment.format.empty()) segment.format = probed_format(segment.head);
  if (segment.format.empty()) {
    detail::throw_bad_segment(call,
                              cipher ? "it is not video, or its key is wrong" : "it is not video");
  }
  if (!live) links.check_unchanged(part, size, segment.head, call);
  return segment;
}

}  // namespace surereel::av
