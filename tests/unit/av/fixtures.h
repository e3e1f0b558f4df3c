#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "av/demuxer.h"
#include "base/owned_call.h"
#include "surereel/error.h"

namespace surereel::av::test {

using detail::OwnedCall;

/// Removed with its contents on destruction.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] std::filesystem::path operator/(const std::string& name) const {
    return path_ / name;
  }
  std::filesystem::path write(const std::string& name, const std::string& bytes) const;

 private:
  std::filesystem::path path_;
};

[[nodiscard]] std::filesystem::path case_path(const std::string& name);
[[nodiscard]] std::string case_bytes(const std::string& name);
/// 3,000 small frames, some 300 KB, in the container with this extension.
[[nodiscard]] const std::string& long_video(const std::string& extension);
/// The bytes must outlive it.
[[nodiscard]] Source source_of(const std::string& bytes);

/// Puts `added` at `place` in an MP4 that ends with its moov box, and grows the boxes of these
/// types that enclose it.
void insert_in_boxes(std::string& mp4, std::size_t place, const std::string& added,
                     const std::vector<std::string>& enclosing);
[[nodiscard]] std::string big_endian_text(std::uint64_t value, int width);

struct PacketCopy {
  std::int64_t pts;
  std::string bytes;

  explicit PacketCopy(const AVPacket& packet)
      : pts(packet.pts), bytes(packet.data, packet.data + packet.size) {}
  bool operator==(const PacketCopy&) const = default;
};

[[nodiscard]] Demuxer open_demuxer(Input input, detail::Call& call);
/// Every packet of the first video stream.
std::vector<PacketCopy> packets_of(const Source& source, const Options& options = {},
                                   const Stop& stop = {});
/// How many frames a VideoReader gives.
int count_frames(const Source& source, const Options& options = {});

/// Matches a function that throws this error with this in its message.
template <class Thrown>
auto Fails(const std::string& part = "") {
  return testing::ThrowsMessage<Thrown>(testing::HasSubstr(part));
}

}  // namespace surereel::av::test
