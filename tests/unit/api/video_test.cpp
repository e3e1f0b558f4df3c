#include "surereel/video.h"

#include <gtest/gtest.h>

#include <random>
#include <ranges>
#include <thread>

#include "surereel/error.h"
#include "surereel/video_reader.h"

namespace surereel {
namespace {

static_assert(std::ranges::input_range<VideoReader> && !std::copyable<VideoReader>);
static_assert(std::ranges::bidirectional_range<Video> && std::copyable<Video>);

std::string case_path(const std::string& name) { return SUREREEL_CASES_DIR "/" + name; }

std::string bytes_in(const Tensor& tensor) { return {tensor.data_as<char>(), tensor.byte_count()}; }

std::vector<std::string> start_to_end(const std::string& path) {
  std::vector<std::string> pictures;
  for (const Frame& frame : VideoReader(path, {.num_threads = 1})) {
    EXPECT_EQ(frame.index, std::ssize(pictures));
    pictures.push_back(bytes_in(frame.data));
  }
  return pictures;
}

/// One file for each way of indexing and of seeking.
class AnyIndex : public testing::TestWithParam<const char*> {
 protected:
  std::string path_ = case_path(GetParam());
  std::vector<std::string> pictures_ = start_to_end(path_);
};
INSTANTIATE_TEST_SUITE_P(Video, AnyIndex,
                         testing::Values("h264_open_gop.mp4", "h264_intra_refresh.mp4", "h264.ts",
                                         "vp9_alt_ref.webm", "mpeg4_packed.avi", "raw.hevc"));

TEST_P(AnyIndex, IteratesBothWays) {
  const Video video(path_, {.num_threads = 2});
  ASSERT_EQ(video.size(), std::ssize(pictures_));
  auto expected = pictures_.begin();
  for (const Frame& frame : video) ASSERT_TRUE(bytes_in(frame.data) == *expected++);
  for (const Frame& frame : video | std::views::reverse) {
    ASSERT_TRUE(bytes_in(frame.data) == *--expected);
  }
}

TEST_P(AnyIndex, ThreadsShareOneAndEachRequestUsesSeveral) {
  const Video video = Video::restore(path_, Video(path_).saved_index(), {.num_threads = 3});
  std::vector<std::jthread> threads;
  threads.reserve(3);
  for (unsigned seed = 0; seed < 3; ++seed) {
    threads.emplace_back([&, seed] {
      std::mt19937 random(seed);
      for (int round = 0; round < 12; ++round) {
        std::vector<std::int64_t> indices(1 + random() % 6);
        for (std::int64_t& index : indices) index = static_cast<int>(random() % pictures_.size());
        const Frames frames = video.frames(indices);
        for (std::int64_t row = 0; row < std::ssize(indices); ++row) {
          EXPECT_TRUE(bytes_in(frames.data[row]) == pictures_[indices[row]]) << indices[row];
        }
      }
    });
  }
}

TEST_P(AnyIndex, TheReaderSeeksExactly) {
  const Video video(path_);
  VideoReader reader(path_, {.num_threads = 2});
  for (const int index : {41, 7, 59, 19, 20, 0}) {
    const Frame frame = reader.seek(video.pts()[index]).next().value();
    EXPECT_TRUE(frame.index == index || frame.index == -1) << frame.index;
    EXPECT_EQ(frame.pts, video.pts()[index]);
    EXPECT_TRUE(bytes_in(frame.data) == pictures_[index]) << index;
  }
}

TEST(Video, WritesIntoTheCallersMemory) {
  std::vector<std::size_t> asked;
  const Video video(case_path("h264_plain.mp4"),
                    {.picture = {.size = Size{4, 8}}, .allocator = [&](std::size_t bytes) {
                       asked.push_back(bytes);
                       return std::shared_ptr<void>(std::malloc(bytes), std::free);
                     }});
  const Frames sampled = video.sample(2);
  const Tensor out = Tensor::empty(DType::UInt8, {2, 3, 4, 8});
  EXPECT_EQ(video.frames(sampled.index, out).data.data(), out.data());
  EXPECT_EQ(bytes_in(out), bytes_in(sampled.data));
  EXPECT_EQ(asked, std::vector{out.byte_count()});
}

TEST(Video, CopiesCloseTogetherAndFramesLiveOn) {
  const std::string path = case_path("h264_plain.mp4");
  const Video video(path);
  const Frame last = video[-1];
  EXPECT_THROW((void)video[60], std::out_of_range);
  Video(video).close();
  EXPECT_THROW((void)video[0], CancelledError);
  EXPECT_TRUE(bytes_in(last.data) == start_to_end(path).back());
}

TEST(Video, ErrorsCarryACodeAndTheSourcesName) {
  for (const auto& [name, code] : {std::pair{"missing.mp4", ErrorCode::NotFound},
                                   std::pair{"cases.json", ErrorCode::Format}}) {
    try {
      const Video video(case_path(name));
      ADD_FAILURE() << name << " opened";
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), code);
      EXPECT_EQ(error.source(), case_path(name));
    }
  }
}

TEST(Video, AMisfitIsABadArgumentThatKnowsItsSource) {
  const std::string path = case_path("h264_plain.mp4");
  try {
    const Video video(path, {.picture = {.center_crop = 97}});
    ADD_FAILURE() << "it opened";
  } catch (const MisfitError& misfit) {
    EXPECT_EQ(misfit.source(), path);
    EXPECT_EQ(misfit.what(), path + ": " + misfit.cause());
  }
}

TEST(Video, ChoosesFramesWithoutDecoding) {
  const Video video(case_path("h264_plain.mp4"));
  EXPECT_EQ(video.sample_indices({.count = 3}), (std::vector<std::int64_t>{10, 30, 50}));
  EXPECT_EQ(video.stats().frames_decoded, 0);
  EXPECT_EQ(video.at({0.07}, {.match = Match::Nearest}).index, std::vector<std::int64_t>{2});
}

TEST(VideoReader, WarnsOnTheCallersThreadWithNoLockHeld) {
  std::optional<VideoReader> reader;
  std::vector<std::pair<WarningCode, std::thread::id>> warnings;
  const auto handler = [&](const Warning& warning) {
    warnings.emplace_back(warning.code, std::this_thread::get_id());
    EXPECT_FALSE(reader->next());
  };
  reader.emplace(case_path("truncated.mp4"), Options{.num_threads = 2, .on_warning = handler});
  EXPECT_GT(std::ranges::distance(*reader), 0);
  EXPECT_TRUE(reader->truncated());
  EXPECT_EQ(warnings, (std::vector{std::pair{WarningCode::Truncated, std::this_thread::get_id()}}));
}

}  // namespace
}  // namespace surereel
