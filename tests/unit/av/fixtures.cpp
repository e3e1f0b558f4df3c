#include "av/fixtures.h"

#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>

#include "bitstream/bit_reader.h"
#include "surereel/video_reader.h"

namespace surereel::av::test {
namespace {

/// These tests provoke the demuxers' complaints by the hundred.
[[maybe_unused]] const bool kQuiet = (av_log_set_level(AV_LOG_QUIET), true);

std::string file_bytes(const std::filesystem::path& path) {
  std::ostringstream bytes;
  if (!(bytes << std::ifstream(path, std::ios::binary).rdbuf())) {
    throw std::runtime_error("cannot read " + path.string());
  }
  return std::move(bytes).str();
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "surereel-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

std::filesystem::path TemporaryFolder::write(const std::string& name,
                                             const std::string& bytes) const {
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

std::filesystem::path case_path(const std::string& name) {
  return std::filesystem::path(SUREREEL_CASES_DIR) / name;
}

std::string case_bytes(const std::string& name) { return file_bytes(case_path(name)); }

const std::string& long_video(const std::string& extension) {
  static std::map<std::string, std::string> made;
  if (!made.contains(extension)) {
    const TemporaryFolder folder;
    std::ostringstream command;
    command << "ffmpeg -nostdin -v error -stream_loop 49 -i " << case_path("h264_b_pyramid.mp4")
            << " -c copy " << folder / ("long." + extension);
    // NOLINTNEXTLINE(bugprone-command-processor): every word of it is the test's own
    if (std::system(command.str().c_str()) != 0) throw std::runtime_error(command.str());
    made[extension] = file_bytes(folder / ("long." + extension));
  }
  return made[extension];
}

Source source_of(const std::string& bytes) {
  return Source::bytes(std::as_bytes(std::span(bytes)));
}

std::string big_endian_text(std::uint64_t value, int width) {
  std::string text;
  while (width-- > 0) text += static_cast<char>(value >> (8U * width));
  return text;
}

void insert_in_boxes(std::string& mp4, std::size_t place, const std::string& added,
                     const std::vector<std::string>& enclosing) {
  for (const std::string& type : enclosing) {
    const std::size_t start = mp4.rfind(type, place) - 4;
    const auto size = detail::big_endian({reinterpret_cast<std::uint8_t*>(&mp4.at(start)), 4});
    mp4.replace(start, 4, big_endian_text(size + added.size(), 4));
  }
  mp4.insert(place, added);
}

Demuxer open_demuxer(Input input, detail::Call& call) {
  return {std::move(input), {"video"}, Probing::Always, Options().pixel_limit, call};
}

std::vector<PacketCopy> packets_of(const Source& source, const Options& options, const Stop& stop) {
  detail::Counters counters;
  detail::Call call(source.name(), options, stop, counters);
  Demuxer demuxer = open_demuxer(open_input(source, options, call), call);
  std::vector<PacketCopy> packets;
  for (const PacketPtr packet = make_packet(); demuxer.read(*packet, call);) {
    packets.emplace_back(*packet);
  }
  return packets;
}

int count_frames(const Source& source, const Options& options) {
  int count = 0;
  for (VideoReader reader(source, options); reader.next();) ++count;
  return count;
}

}  // namespace surereel::av::test
