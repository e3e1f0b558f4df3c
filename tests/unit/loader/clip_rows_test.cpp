#include <gmock/gmock.h>

#include <cstring>
#include <stdexcept>

#include "surereel/clip_loader.h"
#include "surereel/video.h"

namespace surereel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string kRowsVideo = SUREREEL_CASES_DIR "/h264_b_pyramid.mp4";

bool shows_its_indices(const Batch& batch) {
  const Tensor wanted = Video(kRowsVideo).frames(batch.index).data;
  return batch.data.byte_count() == wanted.byte_count() &&
         std::memcmp(batch.data.data(), wanted.data(), wanted.byte_count()) == 0;
}

Clip clip_of_frame(std::int64_t frame) {
  return {.source = kRowsVideo, .indices = std::vector{frame}, .label = frame};
}

TEST(ClipRows, TakeSegmentsTimesAndIndices) {
  const std::vector<double> pts = Video(kRowsVideo).pts();
  const std::vector<Clip> rows{{.source = kRowsVideo, .start = pts[7], .stop = pts[9], .label = 1},
                               {.source = kRowsVideo, .times = std::vector{pts[30], pts[3]}},
                               {.source = kRowsVideo, .indices = std::vector<std::int64_t>{5, 5}}};
  const Batch batch =
      ClipLoader(rows, {.frames = 2, .batch_size = 3}).start().next().value_or(Batch());
  EXPECT_THAT(batch.index, ElementsAre(7, 8, 30, 3, 5, 5));
  EXPECT_TRUE(shows_its_indices(batch));
  EXPECT_EQ(std::any_cast<int>(batch.labels.at(0)), 1);
}

TEST(ClipRows, ComeBackByName) {
  const std::vector<Row> rows{{{"top", clip_of_frame(9)}, {"wrist", clip_of_frame(2)}}};
  ClipLoader loader(rows, {});
  const NamedBatch batch = loader.start().next_named().value_or(NamedBatch());
  EXPECT_THAT(batch.at("top").index, ElementsAre(9));
  EXPECT_THAT(batch.at("wrist").index, ElementsAre(2));
  EXPECT_TRUE(shows_its_indices(batch.at("wrist")));
  EXPECT_EQ(loader.stats().files_opened, 1);
  EXPECT_THAT([&] { std::ignore = loader.start().next(); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("next_named")));
}

TEST(ClipRows, ShareADrawAcrossFilesAndKeepTheirPictures) {
  const std::vector<Row> rows(
      24, Row{{"rgb", {kRowsVideo}}, {"mask", {SUREREEL_CASES_DIR "/./h264_b_pyramid.mp4"}}});
  const NameOptions mask{{.size = 8, .pixels = Pixels::Gray}};
  ClipLoader loader(rows,
                    {.frames = 2,
                     .batch_size = 4,
                     .random_resized_crop = RandomResizedCrop(),
                     .per_name = {{"mask", mask}},
                     .keep_bytes = 1 << 24},
                    {.num_threads = 4, .picture = {.size = 16}});
  for (const bool decodes : {true, false}) {
    loader.set_epoch(0);
    ClipLoader::Pass pass = loader.start();
    while (const auto batch = pass.next_named()) {
      EXPECT_EQ(batch->at("mask").data.shape(), (Shape{4, 2, 1, 8, 8}));
      EXPECT_EQ(batch->at("mask").index, batch->at("rgb").index);
      EXPECT_EQ(batch->at("mask").crop, batch->at("rgb").crop);
    }
    EXPECT_EQ(loader.stats().frames_decoded > 0, decodes);
    EXPECT_EQ(loader.stats().frames_delivered, 96);
  }
}

TEST(ClipRows, AreAskedForInASamplersOrder) {
  const auto get = [](std::int64_t number) { return Row{{"", clip_of_frame(number % 40)}}; };
  ClipLoader loader = ClipLoader::from_dataset(
      1'000'000'000, get,
      {.batch_size = 2, .sampler = sequence_of<std::int64_t>({999'999'999, 4, 4})});
  std::vector<std::int64_t> frames;
  for (const Batch& batch : loader) {
    EXPECT_TRUE(shows_its_indices(batch));
    frames.insert(frames.end(), batch.index.begin(), batch.index.end());
  }
  EXPECT_THAT(frames, ElementsAre(39, 4, 4));
  EXPECT_EQ(loader.size(), 2);
}

TEST(ClipRows, OfAStreamEndWithWhatItThrows) {
  const auto start = [](std::int64_t /*epoch*/) {
    return [taken = std::int64_t{0}]() mutable -> std::optional<Row> {
      if (taken == 45) throw std::domain_error("the stream broke");
      return Row{{"", clip_of_frame(taken++)}};
    };
  };
  ClipLoader::Pass pass =
      ClipLoader::from_stream({start}, {.batch_size = 3}, {.num_threads = 8}).start();
  for (int step = 0; step < 15; ++step) {
    const Batch batch = pass.next().value_or(Batch());
    ASSERT_THAT(batch.index, ElementsAre(3 * step, 3 * step + 1, 3 * step + 2));
    ASSERT_TRUE(shows_its_indices(batch));
  }
  EXPECT_THROW(std::ignore = pass.next(), std::domain_error);
}

TEST(ClipIndices, KeepWithinASegment) {
  const Video video(kRowsVideo);
  const std::vector<double>& pts = video.pts();
  EXPECT_THAT(
      video.clip_indices({.frames = 2, .stride = 3, .step = 2, .start = pts[10], .stop = pts[21]}),
      ElementsAre(10, 13, 16, 19));
  EXPECT_THAT(
      video.clip_indices({.frames = 3, .repeat_last = true, .start = pts[4], .stop = pts[6]}),
      ElementsAre(4, 5, 5));
  EXPECT_THROW(std::ignore = video.clip_indices({.start = 1e6}), std::out_of_range);
}

}  // namespace
}  // namespace surereel
