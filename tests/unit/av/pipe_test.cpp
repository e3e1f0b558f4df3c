#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <future>

#include "av/fixtures.h"
#include "surereel/video.h"
#include "surereel/video_reader.h"

namespace surereel::av::test {
namespace {

using namespace std::chrono_literals;

/// A pipe that already holds some bytes. It stalls after them unless `writer` is reset.
struct FilledPipe {
  explicit FilledPipe(const std::string& bytes) {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
    reader = detail::own_descriptor(ends[0], "pipe");
    writer = detail::own_descriptor(ends[1], "pipe");
    fcntl(*writer, F_SETPIPE_SZ, 1 << 20);
    EXPECT_EQ(write(*writer, bytes.data(), bytes.size()), std::ssize(bytes));
  }
  [[nodiscard]] Source source() const { return Source::pipe(*reader); }

  detail::Descriptor reader;
  detail::Descriptor writer;
};

/// Enough to open, and no end.
FilledPipe stalled_pipe() { return FilledPipe(long_video("mkv").substr(0, 16'000)); }

void read_to_end(VideoReader& reader, const Stop& stop = {}) {
  while (reader.next(stop)) {
  }
}

TEST(Pipe, GivesTheFilesPackets) {
  for (const char* name : {"h264.ts", "vfr.mkv", "fragmented.mp4", "raw.hevc", "sorenson.flv"}) {
    FilledPipe pipe(case_bytes(name));
    pipe.writer.reset();
    EXPECT_TRUE(packets_of(pipe.source()) == packets_of(case_path(name))) << name;
  }
}

TEST(Pipe, OneThatEndsEarlyIsTruncated) {
  FilledPipe pipe = stalled_pipe();
  pipe.writer.reset();
  VideoReader reader(pipe.source());
  read_to_end(reader);
  EXPECT_TRUE(reader.truncated());
}

TEST(Pipe, SaysWhatItCannotDo) {
  FilledPipe index_last(long_video("mp4"));
  index_last.writer.reset();
  EXPECT_THAT([&] { count_frames(index_last.source()); }, Fails<UnsupportedError>("faststart"));
  EXPECT_THAT([] { Video(stalled_pipe().source()); }, Fails<UnsupportedError>("VideoReader"));
  FilledPipe empty("");
  EXPECT_THROW(static_cast<void>(Source::pipe(*empty.writer)), std::invalid_argument);
  empty.writer.reset();
  EXPECT_THAT([&] { count_frames(empty.source()); }, Fails<FormatError>("empty"));
}

TEST(Pipe, OpeningTimesOut) {
  EXPECT_THROW(VideoReader(FilledPipe("").source(), {.timeout = 30ms}), TimeoutError);
  const TemporaryFolder folder;
  ASSERT_EQ(mkfifo((folder / "no-writer").c_str(), 0600), 0);
  EXPECT_THROW(VideoReader(folder / "no-writer", {.timeout = 30ms}), TimeoutError);
}

TEST(Pipe, StaysFailedAfterAStall) {
  FilledPipe pipe = stalled_pipe();
  VideoReader reader(pipe.source());
  EXPECT_THROW(read_to_end(reader, {.timeout = 500ms}), TimeoutError);
  pipe.writer.reset();
  for (int again = 0; again < 2; ++again) EXPECT_THROW(read_to_end(reader), ReadError);
}

TEST(Pipe, WhatThePollThrowsEndsAStall) {
  struct Interrupt {};
  const FilledPipe pipe = stalled_pipe();
  VideoReader reader(pipe.source());
  EXPECT_THROW(read_to_end(reader, {.poll = [] { throw Interrupt(); }}), Interrupt);
}

TEST(Pipe, CloseEndsAnotherThreadsStall) {
  const FilledPipe pipe = stalled_pipe();
  VideoReader reader(pipe.source());
  std::atomic<bool> waiting = false;
  auto reading = std::async(std::launch::async, [&] {
    read_to_end(reader, {.poll = [&] {
                  waiting = true;
                  waiting.notify_all();
                }});
  });
  waiting.wait(false);
  reader.close();
  EXPECT_THROW(reading.get(), CancelledError);
}

}  // namespace
}  // namespace surereel::av::test
