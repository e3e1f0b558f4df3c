#include "av/still_picture.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "av/codec_context.h"
#include "av/decoder_choice.h"
#include "av/picture_notes.h"
#include "base/limits.h"
#include "base/once.h"
#include "bitstream/picture_file.h"
#include "bitstream/units.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

/// FFmpeg's own probe would run every demuxer over the whole of some JPEGs.
AVCodecID still_codec_of(std::string_view bytes) {
  using namespace std::string_view_literals;
  constexpr auto kSignatures = std::to_array<std::pair<std::string_view, AVCodecID>>({
      {"\xFF\xD8\xFF", AV_CODEC_ID_MJPEG},
      {"\x89PNG", AV_CODEC_ID_PNG},
      {"RIFF", AV_CODEC_ID_WEBP},
      {"BM", AV_CODEC_ID_BMP},
      {"GIF8", AV_CODEC_ID_GIF},
      {"II*\0"sv, AV_CODEC_ID_TIFF},
      {"MM\0*"sv, AV_CODEC_ID_TIFF},
      {"v/1\x01", AV_CODEC_ID_EXR},
      {"\0\0\0\x0CjP"sv, AV_CODEC_ID_JPEG2000},
      {"P", AV_CODEC_ID_PPM},  // which decodes all of Netpbm's formats
  });
  for (const auto& [signature, codec] : kSignatures) {
    if (bytes.starts_with(signature)) return codec;
  }
  return AV_CODEC_ID_NONE;
}

detail::PictureSupport picture_support() {
  return {.animated_webp = av_find_input_format("webp_anim") != nullptr,
          .heif = avformat_version() >= AV_VERSION_INT(61, 7, 100)};
}

/// FFmpeg's decoder of stills gives nothing for an animation.
PacketPtr first_picture_of(detail::ByteSpan webp, const std::string& file) {
  const std::string first = detail::first_picture_of_webp(webp);
  if (first.empty()) {
    throw UnsupportedError(file,
                           "it is an animated WebP whose first picture does not fill its canvas; "
                           "save that picture as a PNG");
  }
  PacketPtr packet = make_packet();
  join_into(*packet, detail::bytes_of(first), {});
  return packet;
}

}  // namespace

void put_top_row_first(AVFrame& frame) {
  const AVPixFmtDescriptor* pixels = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  // The versions that know, of which the first came before 7, make the rows run backwards.
  if (pixels == nullptr || (pixels->flags & AV_PIX_FMT_FLAG_FLOAT) == 0 || frame.linesize[0] < 0 ||
      avcodec_version() >= AV_VERSION_INT(61, 0, 0)) {
    return;
  }
  for (int plane = 0; plane < pixels->nb_components; ++plane) {
    frame.data[plane] += std::ptrdiff_t{frame.height - 1} * frame.linesize[plane];
    frame.linesize[plane] = -frame.linesize[plane];
  }
}

void refuse_partial_picture(detail::ByteStore& source, detail::Call& call) {
  const auto size = static_cast<std::uint64_t>(source.size().value_or(0));
  const auto read = [&](std::uint64_t offset, std::size_t count) {
    std::string bytes(offset < size ? std::min<std::uint64_t>(count, size - offset) : 0, '\0');
    bytes.resize(source.read_fully(static_cast<std::int64_t>(offset),
                                   std::as_writable_bytes(std::span(bytes)), call));
    return bytes;
  };
  if (const auto why = detail::why_not_read_whole(read, detail::once<picture_support>())) {
    throw UnsupportedError(call.source(), *why);
  }
}

StillPicture decode_still(const AVPacket& contents, const std::string& file,
                          std::int64_t pixel_limit) {
  const detail::ByteSpan bytes(contents.data, contents.size);
  if (const auto why = detail::why_not_read_whole(detail::reading_from(bytes), {true, true})) {
    throw UnsupportedError(file, *why);
  }
  const PacketPtr first =
      detail::is_animated_webp(detail::text_of(bytes)) ? first_picture_of(bytes, file) : nullptr;
  StillPicture still{still_codec_of(detail::text_of(bytes)), make_frame()};
  if (still.codec == AV_CODEC_ID_NONE) {
    throw DamageError(file,
                      "it is not a JPEG, PNG, WebP, BMP, GIF, TIFF, EXR, JPEG 2000 or Netpbm "
                      "picture; convert it, or leave it out");
  }
  const ParametersPtr none(allocated(avcodec_parameters_alloc()));
  const CodecContextPtr context = make_quiet_context(*none, &require_decoder(still.codec, file));
  context->max_pixels = padded_pixel_limit(pixel_limit);
  context->thread_count = 1;
  // Otherwise a truncated JPEG passes for whole. With this, TIFF would refuse any unknown tag.
  if (still.codec == AV_CODEC_ID_MJPEG) context->err_recognition = AV_EF_EXPLODE;
  open_decoder(*context, file);
  errno = 0;
  int status = avcodec_send_packet(context.get(), first ? first.get() : &contents);
  if (status >= 0) status = avcodec_send_packet(context.get(), nullptr);
  if (status >= 0) status = avcodec_receive_frame(context.get(), still.frame.get());
  if (status < 0) throw_if_out_of_memory();
  detail::check_pixel_limit(file, {context->height, context->width}, pixel_limit);
  if (status == AVERROR_PATCHWELCOME) {
    throw UnsupportedError(
        file, fmt::format("it is a kind of {} that FFmpeg cannot read; save it as a PNG",
                          avcodec_get_name(still.codec)));
  }
  if (status < 0) {
    throw DamageError(file, fmt::format("it does not decode as {} ({}); replace it or leave it out",
                                        avcodec_get_name(still.codec), error_text(status)));
  }
  if (still.codec == AV_CODEC_ID_PPM) put_top_row_first(*still.frame);
  set_notes(*still.frame, {detail::read_exif_orientation(bytes)});
  // Picture viewers ignore a file's density, which is often nonsense.
  still.frame->sample_aspect_ratio = {0, 1};
  return still;
}

}  // namespace surereel::av
