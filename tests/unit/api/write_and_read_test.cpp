#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "surereel/audio.h"
#include "surereel/error.h"
#include "surereel/read_video.h"
#include "surereel/video.h"
#include "surereel/video_reader.h"
#include "surereel/writer.h"

namespace surereel {
namespace {

namespace fs = std::filesystem;

class WriteAndRead : public testing::Test {
 protected:
  static constexpr int kRate = 8000;
  static constexpr Size kSize{32, 48};

  void SetUp() override { fs::create_directories(folder_); }
  void TearDown() override { fs::remove_all(folder_); }

  static Tensor grey(int level) {
    Tensor picture = Tensor::empty(DType::UInt8, {kSize.height, kSize.width, 3});
    std::fill_n(picture.data_as<std::uint8_t>(), picture.element_count(), level);
    return picture;
  }

  /// Each sample's value is its number, over 32768.
  static Tensor ramp(int first, int count) {
    Tensor samples = Tensor::empty(DType::Float32, {1, count});
    for (int i = 0; i < count; ++i) samples.data_as<float>()[i] = float(first + i) / 32768;
    return samples;
  }

  [[nodiscard]] VideoWriter open() const {
    return {path_,
            kSize,
            {.fps = 10, .video = {"ffv1"}, .sample_rate = kRate, .audio = {"pcm_s16le"}},
            1};
  }

  void write_two_seconds() const {
    VideoWriter writer = open();
    for (int i = 0; i < 20; ++i) {
      writer.write(grey(10 * i));
      writer.write_audio(ramp(i * kRate / 10, kRate / 10));
    }
    EXPECT_FALSE(fs::exists(path_));
    writer.finish();
  }

  [[nodiscard]] auto file_count() const {
    return std::distance(fs::directory_iterator(folder_), {});
  }

  fs::path folder_ = fs::path(testing::TempDir()) / ("surereel-write-" + std::to_string(getpid()));
  fs::path path_ = folder_ / "out.mkv";
};

TEST_F(WriteAndRead, ARangeHasItsPicturesAndItsSound) {
  write_two_seconds();
  const Recording part = read_video(path_, {.start = Fraction{1, 2}, .end = 1.0});
  EXPECT_EQ(part.video.index, (std::vector<std::int64_t>{5, 6, 7, 8, 9, 10}));
  EXPECT_NEAR(*part.video.data.data_as<std::uint8_t>(), 50, 1);
  EXPECT_EQ(part.fps, 10);
  EXPECT_EQ(part.audio.data.shape(), (Shape{1, kRate / 2 + 1}));
  EXPECT_EQ(*part.audio.data.data_as<float>() * 32768, kRate / 2);
  EXPECT_EQ(read_video_timestamps(path_).ticks.size(), 20);
  EXPECT_EQ(container_info(path_).streams.at(1).sample_format, "s16");
}

TEST_F(WriteAndRead, AudioComesBackSampleForSample) {
  write_two_seconds();
  const Audio audio = read_audio(path_, {.start = 1.25, .stop = 1.5});
  ASSERT_EQ(audio.data.shape(), (Shape{1, 2000}));
  EXPECT_EQ(audio.pts, 1.25);
  EXPECT_EQ(audio.data.data_as<float>()[1999] * 32768, 11999);
  EXPECT_EQ(read_audio(path_, {.sample_rate = 16000, .channels = 2}).data.shape(),
            (Shape{2, 32000}));

  std::int64_t count = 0;
  for (const Frame& frame : VideoReader(path_, {.stream = "audio"})) {
    EXPECT_EQ(*frame.data.data_as<float>() * 32768, count);
    count += frame.data.shape()[0];
  }
  EXPECT_EQ(count, 2 * kRate);
}

TEST_F(WriteAndRead, SoundAlone) {
  const fs::path path = folder_ / "out.wav";
  write_audio(path, ramp(0, kRate), {.sample_rate = kRate});
  EXPECT_EQ(container_info(path).duration, 1);
  EXPECT_EQ(read_audio(path).data.data_as<float>()[77] * 32768, 77);
  EXPECT_THROW(write_audio(path, ramp(0, 1), {}), std::invalid_argument);
}

TEST_F(WriteAndRead, AFolderOfPictures) {
  for (const int level : {100, 9, 80}) {
    std::ofstream(folder_ / (std::to_string(level) + ".pgm"))
        << "P5 4 2 255\n"
        << std::string(8, static_cast<char>(level));
  }
  const Video video(Source::images_in(folder_, 10),
                    {.picture = {.pixels = Pixels::Rgba, .min_pixels = 32}});
  const Frame last = *video.rbegin();
  EXPECT_EQ(last.pts, 0.2);
  ASSERT_EQ(last.data.shape(), (Shape{4, 4, 8}));
  EXPECT_EQ(last.data.data_as<std::uint8_t>()[0], 100);
  EXPECT_EQ(last.data.data_as<std::uint8_t>()[127], 255);
}

TEST_F(WriteAndRead, AWriterThatIsNotFinishedLeavesTheOldFile) {
  std::ofstream(path_) << "old";
  open().write(grey(0));
  VideoWriter closed = open();
  closed.write(grey(0));
  closed.discard();
  EXPECT_THROW(closed.finish(), CancelledError);
  EXPECT_EQ(fs::file_size(path_), 3);
  EXPECT_EQ(file_count(), 1);
}

TEST_F(WriteAndRead, FramesKeepTheirTimesAndTheSoundOfTheirSource) {
  write_two_seconds();
  const fs::path out = folder_ / "part.mkv";
  {
    VideoWriter writer(out, {.lossless = true, .keep_partial = true, .like = path_});
    writer.write(Video(path_).frames(std::vector<std::int64_t>{5, 6, 9}));
    EXPECT_EQ(writer.size(), 3);
  }
  const Video part(out);
  EXPECT_EQ(part.pts(), (std::vector<double>{0.5, 0.6, 0.9}));
  EXPECT_EQ(*(*part.rbegin()).data.data_as<std::uint8_t>(), 90);
  EXPECT_EQ(*read_audio(out, {.start = 0.75}).data.data_as<float>() * 32768, 6000);
}

TEST_F(WriteAndRead, AWrongShapeCostsNothingButAFailedCallDiscardsTheFile) {
  VideoWriter writer = open();
  EXPECT_THROW(writer.write(Tensor::empty(DType::UInt8, {8, 8, 3})), std::invalid_argument);
  writer.write(grey(0));
  const Tensor bad = ramp(0, 8);
  bad.data_as<float>()[4] = NAN;
  EXPECT_THROW(writer.write_audio(bad), std::invalid_argument);
  EXPECT_THROW(writer.finish(), CancelledError);
  EXPECT_EQ(file_count(), 0);
}

}  // namespace
}  // namespace surereel
