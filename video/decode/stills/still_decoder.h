#pragma once

#include "av/still_picture.h"
#include "decode/decoder.h"

namespace surereel::detail {

/// For `Images`, whose packets are whole files, each of any format. One that does not decode is an
/// error with its name.
class StillDecoder final : public Decoder {
 public:
  explicit StillDecoder(const DecoderSpec& spec)
      : files_(spec.video.picture_files), pixel_limit_(spec.settings.pixel_limit) {}

  [[nodiscard]] DecoderOutput decode(AVPacket& packet, std::int64_t tag, Call& call) override {
    DecoderOutput output;
    output.pictures.push_back(
        {av::decode_still(packet, files_->file_at(packet.pos), pixel_limit_).frame, tag});
    ++call.counters().frames_decoded;
    return output;
  }
  [[nodiscard]] DecoderOutput drain(bool /*unvouched*/, Call& /*call*/) override { return {}; }
  /// It belongs to one list of files, and costs nothing to make.
  [[nodiscard]] bool forget() override { return false; }

 private:
  std::shared_ptr<const av::PictureFiles> files_;
  std::int64_t pixel_limit_;
};

}  // namespace surereel::detail
