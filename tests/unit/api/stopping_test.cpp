// Timeouts, stop tokens and close(), against calls that are under way. TSan runs these too.
#include <gtest/gtest.h>

#include <cstring>
#include <fstream>
#include <future>
#include <sstream>
#include <thread>

#include "surereel/error.h"
#include "surereel/video.h"
#include "surereel/video_reader.h"

namespace surereel {
namespace {

const std::string kStoppingCase = SUREREEL_CASES_DIR "/h264_b_pyramid.mp4";

/// A source whose bytes live exactly as long as something may read them.
std::pair<Source, std::weak_ptr<const void>> watched_source() {
  std::ostringstream file;
  file << std::ifstream(kStoppingCase, std::ios::binary).rdbuf();
  const auto bytes = std::make_shared<const std::string>(file.str());
  return {Source::bytes(std::as_bytes(std::span(*bytes)), bytes), bytes};
}

bool same_picture(const Tensor& left, const Tensor& right) {
  return std::memcmp(left.data(), right.data(), left.byte_count()) == 0;
}

/// Closes from two threads while a third calls `read`, a little later in each round.
template <class Reader>
void race_close_against(void (*read)(Reader&)) {
  for (int round = 0; round < 60; ++round) {
    std::weak_ptr<const void> bytes;
    Reader reader = [&] {
      auto [source, watch] = watched_source();
      bytes = watch;
      return Reader(source, {.num_threads = 1 + round % 3});
    }();
    auto reading = std::async(std::launch::async, [&] {
      for (;;) read(reader);
    });
    std::this_thread::sleep_for(std::chrono::microseconds(50 * round));
    std::jthread second([&] { reader.close(); });
    reader.close();
    second.join();
    EXPECT_THROW(reading.get(), CancelledError);
    EXPECT_TRUE(bytes.expired()) << "whoever leaves last must free the source";
  }
}

TEST(Stopping, ClosingAVideoReaderDuringItsCalls) {
  race_close_against<VideoReader>([](VideoReader& reader) {
    if (!reader.next()) reader.seek(0);
  });
}

TEST(Stopping, ClosingAVideoDuringItsCalls) {
  race_close_against<Video>([](Video& video) { static_cast<void>(video.frames({5, 25, 50})); });
}

TEST(Stopping, AVideoReaderLosesNoFrameToTimeouts) {
  const Frames expected = Video(kStoppingCase).sample(60);
  for (const bool seeks : {false, true}) {
    VideoReader reader(kStoppingCase, {.num_threads = 2});
    if (seeks) reader.seek(0);
    int timeouts = 0;
    for (int index = 0; index < 60; ++index) {
      std::optional<Frame> frame;
      for (Seconds allowed(1e-9); !frame; allowed *= 3) {
        try {
          frame = reader.next({.timeout = allowed}).value();
        } catch (const TimeoutError&) {
          ++timeouts;
        }
      }
      ASSERT_EQ(frame->index, index);
      ASSERT_TRUE(same_picture(frame->data, expected.data[index])) << index;
    }
    EXPECT_GT(timeouts, 0);
    EXPECT_FALSE(reader.next());
  }
}

TEST(Stopping, AVideoGoesOnAfterBeingCancelledInMidCall) {
  std::stop_source cancel;
  const auto allocate_and_cancel = [&](std::size_t bytes) {
    cancel.request_stop();
    return std::shared_ptr<void>(std::make_shared<std::byte[]>(bytes));
  };
  const Video video(kStoppingCase, {.num_threads = 3, .allocator = allocate_and_cancel});
  const std::vector<std::int64_t> wanted{5, 25, 50};
  EXPECT_THROW(static_cast<void>(video.frames(wanted, Stop{.token = cancel.get_token()})),
               CancelledError);
  EXPECT_TRUE(same_picture(video.frames(wanted).data, Video(kStoppingCase).frames(wanted).data));
}

}  // namespace
}  // namespace surereel
