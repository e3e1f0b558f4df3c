#include "av/picture_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "av/picture_notes.h"
#include "av/still_picture.h"
#include "base/limits.h"
#include "bitstream/mp4_header.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

/// FFmpeg's index holds no larger sample.
constexpr std::uintmax_t kLargestPictureFile = (1U << 30) - 1;

std::uint32_t size_of_picture_file(const std::filesystem::path& file) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  if (error) detail::throw_system_error(file, error.value());
  if (size == 0) throw DamageError(file, "it is empty; replace it or leave it out");
  if (size > kLargestPictureFile) throw LimitError(file, "a picture file must be under 1 GiB");
  return static_cast<std::uint32_t>(size);
}

}  // namespace

PictureFiles::PictureFiles(Source::Images images, std::int64_t pixel_limit, detail::Call& call)
    : images_(std::move(images)) {
  detail::check_index_limit(call.source(), std::ssize(*images_.files));
  std::vector<std::uint32_t> sizes;
  for (const std::filesystem::path& file : *images_.files) {
    call.check();
    sizes.push_back(size_of_picture_file(file));
  }
  const AVRational rate = av_d2q(images_.fps, 1 << 20);
  header_ = detail::mp4_header_for(
      sizes, {static_cast<std::uint32_t>(rate.num), static_cast<std::uint32_t>(rate.den)});
  starts_.push_back(std::ssize(header_));
  for (const std::uint32_t size : sizes) starts_.push_back(starts_.back() + size);

  const PacketPtr packet = make_packet();
  if (av_new_packet(packet.get(), static_cast<int>(sizes[0])) < 0) throw std::bad_alloc();
  read_fully(starts_[0], std::as_writable_bytes(std::span(packet->data, sizes[0])), call);
  const auto [codec, frame] = decode_still(*packet, file_at(starts_[0]), pixel_limit);
  codec_ = codec;
  first_ = {{frame->height, frame->width},
            notes_of(*frame).orientation.value_or(Orientation{}),
            frame->format};
  tags_ = tags_of(*frame);
}

std::size_t PictureFiles::read(std::int64_t offset, std::span<std::byte> into, detail::Call& call) {
  if (offset >= starts_.back()) return 0;
  if (offset < starts_.front()) {
    return header_.copy(reinterpret_cast<char*>(into.data()), into.size(), offset);
  }
  const std::size_t place = place_of(offset);
  const std::filesystem::path& path = (*images_.files)[place];
  if (size_of_picture_file(path) != starts_[place + 1] - starts_[place])
    detail::throw_changed(path);
  const detail::Descriptor file =
      detail::own_descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  const ssize_t count =
      pread(*file, into.data(), std::min(std::ssize(into), starts_[place + 1] - offset),
            offset - starts_[place]);
  if (count < 0) detail::throw_system_error(path, errno);
  if (count == 0 && !into.empty()) detail::throw_changed(path);
  call.counters().bytes_read += count;
  return static_cast<std::size_t>(count);
}

void PictureFiles::describe(AVCodecParameters& stream) const {
  stream.codec_id = codec_;
  stream.height = first_.size.height;
  stream.width = first_.size.width;
  stream.format = first_.pixel_format;
  set_tags(stream, tags_);
}

std::size_t PictureFiles::place_of(std::int64_t offset) const {
  return std::upper_bound(starts_.begin() + 1, starts_.end() - 1, offset) - starts_.begin() - 1;
}

const std::string& PictureFiles::file_at(std::int64_t offset) const {
  return (*images_.files)[place_of(offset)].native();
}

}  // namespace surereel::av
