#include <algorithm>
#include <cerrno>

#include "av/fixtures.h"

namespace surereel::av::test {
namespace {

/// Gives its bytes in small pieces, and fails when told to.
class FlakyStore final : public detail::ByteStore {
 public:
  explicit FlakyStore(const std::string& file) : bytes(file) {}

  std::size_t read(std::int64_t offset, std::span<std::byte> into,
                   detail::Call& /*call*/) override {
    if (offset >= std::ssize(bytes)) return 0;
    if (--reads_until_failure == 0) throw ReadError("flaky", "no", EIO);
    const std::size_t count =
        bytes.copy(reinterpret_cast<char*>(into.data()), std::min(into.size(), kPiece), offset);
    bytes_read += count;
    return count;
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return std::ssize(bytes); }

  static constexpr std::size_t kPiece = 1024;
  std::string bytes;
  int reads_until_failure = 0;
  std::size_t bytes_read = 0;
};

struct FlakyReading {
  explicit FlakyReading(const std::string& file)
      : store(std::make_shared<FlakyStore>(file)),
        demuxer(open_demuxer({.bytes = store}, owned.call)) {}

  /// Reads until it has this many packets, or the end.
  void read_until(std::size_t count) {
    while (packets.size() < count && demuxer.read(*packet, owned.call)) {
      packets.emplace_back(*packet);
    }
  }
  void fail_after(int reads) {
    store->reads_until_failure = reads;
    EXPECT_THROW(read_until(SIZE_MAX), ReadError);
  }

  OwnedCall owned;
  std::shared_ptr<FlakyStore> store;
  Demuxer demuxer;
  PacketPtr packet = make_packet();
  std::vector<PacketCopy> packets;
};

TEST(Recovery, NoPacketIsLostOrRepeatedAfterAFailedRead) {
  for (const char* extension : {"mp4", "mkv", "ts", "flv", "avi"}) {
    const std::string& file = long_video(extension);
    FlakyReading reading(file);
    for (const std::size_t count : {700, 1501, 2300}) {
      reading.read_until(count);
      reading.fail_after(3);
    }
    reading.read_until(SIZE_MAX);
    EXPECT_TRUE(reading.packets == packets_of(source_of(file))) << extension;
    EXPECT_FALSE(reading.demuxer.truncated()) << extension;
  }
}

TEST(Recovery, SurvivesAFailureAtEveryPointOfItself) {
  const std::string& file = long_video("mkv");
  FlakyReading reading(file);
  reading.read_until(200);
  for (int reads = 1; reads < 22; ++reads) reading.fail_after(reads);
  reading.read_until(SIZE_MAX);
  EXPECT_TRUE(reading.packets == packets_of(source_of(file)));
}

TEST(Recovery, DoesNotReadAgainWhatWasRead) {
  for (const char* extension : {"mp4", "mkv"}) {
    FlakyReading reading(long_video(extension));
    const std::size_t to_open = reading.store->bytes_read;
    reading.read_until(2500);
    reading.fail_after(1);
    reading.store->bytes_read = 0;
    reading.read_until(reading.packets.size() + 1);
    EXPECT_LT(reading.store->bytes_read, to_open + reading.store->bytes.size() / 4) << extension;
  }
}

TEST(Recovery, RefusesToGoOnInOtherContent) {
  FlakyReading reading(long_video("ts"));
  reading.read_until(1500);
  reading.fail_after(1);
  reading.store->bytes.erase(0, 188 * 500);
  EXPECT_THAT([&] { reading.read_until(SIZE_MAX); }, Fails<ReadError>("has changed"));
}

TEST(Recovery, AFileThatShrinksIsAnErrorAndNotAnEnd) {
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.write("long.ts", long_video("ts"));
  OwnedCall owned;
  Demuxer demuxer = open_demuxer(open_input(path, {}, owned.call), owned.call);
  std::filesystem::resize_file(path, 188 * 2000);
  const auto read_all = [&] {
    for (const PacketPtr packet = make_packet(); demuxer.read(*packet, owned.call);) {
    }
  };
  EXPECT_THAT(read_all, Fails<ReadError>("has changed"));
}

}  // namespace
}  // namespace surereel::av::test
