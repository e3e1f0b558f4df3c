#include "surereel/source.h"

#include <gmock/gmock.h>

#include <map>
#include <random>

#include "base/owned_call.h"
#include "io/read_ahead.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

using namespace std::string_literals;

std::filesystem::path path_of(const Source& source) {
  return std::get<std::filesystem::path>(source.origin());
}

TEST(Source, OnlyASchemeMakesAUrl) {
  for (const char* name : {"take1: cafe.mp4", "pipe:0", "a/b://c", "://x", "100%25.mp4"}) {
    EXPECT_EQ(path_of(Source::parse(name)), name);
  }
  EXPECT_EQ(path_of(Source("rtsp://camera")), "rtsp://camera");
  EXPECT_TRUE(std::holds_alternative<Source::Url>(Source::parse("rtsp://camera").origin()));
  EXPECT_THROW(static_cast<void>(Source::url("clip.mp4")), std::invalid_argument);
}

TEST(Source, AFileUrlIsAPath) {
  EXPECT_EQ(path_of(Source::parse("file:///my%20clips/caf%C3%A9.mp4")), "/my clips/café.mp4");
  EXPECT_EQ(path_of(Source::url("file://localhost/50%.mp4%2")), "/50%.mp4%2");
}

TEST(Source, RefusesANul) {
  for (const std::string& text : {"a\0b"s, "http://host/?a\0b"s, "file:///a%00b"s}) {
    EXPECT_THROW(static_cast<void>(Source::parse(text)), std::invalid_argument);
  }
}

TEST(Source, MessagesLeaveOutSecretsAndStayText) {
  for (const auto& [text, name] : std::map<std::string, std::string>{
           {"https://me:p@ss@host/a.mp4?key=1#token", "https://host/a.mp4"},
           {"https://host/a@2x.mp4?at=0:1&by=a@b", "https://host/a@2x.mp4"},
           {"http://127.0.0.1:80/a@2x.mp4", "http://127.0.0.1:80/a@2x.mp4"},
           {"http://me:12/34@host/a.mp4?key=1", "http://...@host/a.mp4"},
           {"http://me:p@ss/word@host/a.mp4", "http://...@host/a.mp4"},
           {"http://me:pa#ss@host/a.mp4", "http://..."},
           {"http://host:80/a.mp4?by=a@b&key=1", "http://..."},
           {"rtsp://camera/user=me&password=1", "rtsp://camera/user=me&"},
           {"s3://key:se/cret@bucket/a.mp4", "s3://...@bucket/a.mp4"},
           {"s3://bucket/0:1@a?.mp4", "s3://bucket/0:1@a?.mp4"},
           {" http://me:word@host/a.mp4", " http://host/a.mp4"},
           {"http:/me:word@host/a.mp4", "http:/host/a.mp4"},
           {"clips/0:1@a.mp4", "clips/0:1@a.mp4"}}) {
    EXPECT_EQ(Source::parse(text).name(), name);
  }
  const FormatError error("\x1b]0;x\a\xff.mp4", "no");
  EXPECT_STREQ(error.what(), "\\x1b]0;x\\x07\\xff.mp4: no");
  EXPECT_EQ(error.source(), "\x1b]0;x\a\xff.mp4");
}

/// A caller's reader over a pattern of bytes, behind the read-ahead.
struct PatternReader {
  static std::byte byte_at(std::int64_t offset) { return static_cast<std::byte>(offset % 251); }

  explicit PatternReader(std::int64_t stated_size) : real_size(stated_size) {
    const Source source = Source::reader({
        .read =
            [this](std::span<std::byte> into) {
              const auto count = std::min({std::ssize(into), real_size - position, most_at_once});
              for (std::byte& byte : into.first(count)) byte = byte_at(position++);
              ++reads;
              return count;
            },
        .seek = [this](std::int64_t offset) { position = offset; },
        .size = [=] { return stated_size; },
    });
    store =
        open_reader_store(std::get<std::shared_ptr<Source::Reader>>(source.origin()), owned.call);
  }

  void expect_bytes(std::int64_t offset, std::int64_t count, std::int64_t needed_until = 0) {
    std::vector<std::byte> got(count);
    const ByteHold held = store->hold({offset, needed_until}, owned.call);
    got.resize(store->read_fully(offset, got, owned.call));
    ASSERT_EQ(got.size(), std::clamp<std::int64_t>(real_size - offset, 0, count));
    for (const std::byte byte : got) ASSERT_TRUE(byte == byte_at(offset++));
  }

  std::int64_t real_size;
  std::int64_t most_at_once = INT64_MAX;
  std::int64_t position = 0;
  int reads = 0;
  OwnedCall owned;
  StorePtr store;
};

TEST(ReadAhead, GivesTheRightBytesInAnyOrderAndFetchesNoneTwice) {
  constexpr std::int64_t kSize = 2'000'000;
  PatternReader reader(kSize);
  reader.most_at_once = 50'001;
  std::mt19937 random(1);
  for (int i = 0; i < 500; ++i) {
    const std::int64_t offset = random() % (kSize + 1000);
    reader.expect_bytes(offset, random() % 2000, i % 3 == 0 ? offset + random() % 300'000 : 0);
  }
  EXPECT_LE(reader.owned.counters.bytes_read, kSize);
}

TEST(ReadAhead, ReadsGrowOnlyWhileTheyFollowOneAnother) {
  PatternReader reader(1'000'000'000);
  for (std::int64_t offset = 0; offset < 4'000'000; offset += 32'768) {
    reader.expect_bytes(offset, 8, offset + 8);
  }
  EXPECT_EQ(reader.reads, 6);
  const std::int64_t before = reader.owned.counters.bytes_read;
  reader.expect_bytes(500'000'000, 8);
  EXPECT_EQ(reader.owned.counters.bytes_read - before, kFirstReadAhead);
}

TEST(ReadAhead, ARunThatIsAskedForIsOneReadAndAStepPastItIsSmall) {
  PatternReader reader(9'000'000);
  reader.expect_bytes(0, 8, 2'000'000);
  reader.expect_bytes(1'999'996, 8);
  EXPECT_EQ(reader.reads, 2);
  EXPECT_EQ(reader.owned.counters.bytes_read, 2'000'000 + 2 * kFirstReadAhead);
}

TEST(ReadAhead, AReaderThatEndsBeforeItsSizeIsAnError) {
  PatternReader reader(1000);
  reader.real_size = 999;
  EXPECT_THROW(reader.expect_bytes(0, 8), ReadError);
}

}  // namespace
}  // namespace surereel::detail
