#include "base/limits.h"

#include <sys/resource.h>

#include "av/decoder_choice.h"
#include "av/fixtures.h"
#include "base/finally.h"
#include "surereel/video.h"

namespace surereel::av::test {
namespace {

constexpr std::int64_t kCasePixels = 160 * 96;

std::string mp4_with_tracks(int count) {
  std::string mp4 = case_bytes("one_frame.mp4");
  const std::size_t start = mp4.rfind("trak") - 4;
  const std::string track = mp4.substr(start, mp4.rfind("udta") - 4 - start);
  std::string more;
  while (--count > 0) more += track;
  insert_in_boxes(mp4, start, more, {"moov"});
  return mp4;
}

std::ptrdiff_t entries_in(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

TEST(Limits, APictureMayHaveExactlyThePixelLimit) {
  // Some state their size in a header, and some only in their packets.
  for (const char* name : {"h264_plain.mp4", "h264.ts", "raw.hevc", "vp8_alt_ref.webm", "av1.mp4",
                           "mjpeg.avi", "sorenson.flv", "uneven.gif"}) {
    SCOPED_TRACE(name);
    if (name == std::string("av1.mp4") && software_decoder(AV_CODEC_ID_AV1) == nullptr) continue;
    EXPECT_GT(count_frames(case_path(name), {.pixel_limit = kCasePixels}), 0);
    const Options tight{.pixel_limit = kCasePixels - 1};
    EXPECT_THAT([&] { count_frames(case_path(name), tight); }, Fails<LimitError>("pixel_limit"));
    EXPECT_THAT([&] { Video(case_path(name), tight); }, Fails<LimitError>("pixel_limit"));
  }
}

TEST(Limits, AHeaderThatUnderstatesTheSizeDoesNotGetPast) {
  std::string mp4 = case_bytes("h264_plain.mp4");
  mp4.replace(mp4.find("avc1", mp4.rfind("stsd")) + 28, 4, big_endian_text(0x0010'0010, 4));
  const Options tight{.pixel_limit = 1000};
  EXPECT_THROW(count_frames(source_of(mp4), tight), LimitError);
  EXPECT_THROW(Video(source_of(mp4), tight), LimitError);
}

TEST(Limits, TheDefaultsPass8kAndRefuseTheAbsurd) {
  const auto header = [](const std::string& size) {
    return "YUV4MPEG2 " + size + " F25:1 Cmono\n";
  };
  const std::string large = header("W8192 H4320") + "FRAME\n" + std::string(8192 * 4320, 'x');
  EXPECT_EQ(Video(source_of(large)).picture_size(), (Size{4320, 8192}));
  const Options huge{.picture = {.size = Size{32768, 32768}}};
  EXPECT_THAT([&] { Video(case_path("one_frame.mp4"), huge); }, Fails<LimitError>("pixel_limit"));
  EXPECT_THAT([] { return Video(case_path("one_frame.mp4")).sample(1'000'000); },
              Fails<LimitError>("byte_limit"));
}

TEST(Limits, AResultIsRefusedBeforeItIsAllocated) {
  int allocations = 0;
  const auto allocate = [&](std::size_t bytes) {
    ++allocations;
    return std::shared_ptr<void>(std::make_shared<std::byte[]>(bytes));
  };
  Options options{.byte_limit = 2 * 3 * kCasePixels, .allocator = allocate};
  const Video video(case_path("h264_plain.mp4"), options);
  EXPECT_THAT([&] { return video.frames({0, 1, 2}); }, Fails<LimitError>("byte_limit"));
  options.byte_limit = 3 * kCasePixels - 1;
  EXPECT_THROW(count_frames(case_path("h264_plain.mp4"), options), LimitError);
  EXPECT_EQ(allocations, 0);
  EXPECT_EQ(video.frames({0, 1}).size(), 2);
  EXPECT_EQ(allocations, 1);
}

TEST(Limits, StreamsAreCounted) {
  EXPECT_EQ(Video(source_of(mp4_with_tracks(detail::kMostStreams))).size(), 1);
  for (const int count : {detail::kMostStreams + 1, 5 * detail::kMostStreams}) {
    EXPECT_THAT([&] { Video(source_of(mp4_with_tracks(count))); }, Fails<LimitError>("streams"));
  }
}

TEST(Limits, AnIndexIsBounded) {
  EXPECT_NO_THROW(detail::check_index_limit("long", detail::kMostIndexedPackets));
  EXPECT_THAT([] { detail::check_index_limit("long", detail::kMostIndexedPackets + 1); },
              Fails<LimitError>("VideoReader"));
}

TEST(Limits, RunningOutOfDescriptorsIsAClearError) {
  const std::filesystem::path path = case_path("h264_plain.mp4");
  const Video open_already(path);
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
  std::exception_ptr thrown;
  {
    const rlimit none{0, usual.rlim_max};
    ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &none), 0);
    const detail::Finally restore([&] { setrlimit(RLIMIT_NOFILE, &usual); });
    EXPECT_EQ(open_already[30].index, 30);
    try {
      const Video another(path);
    } catch (...) {
      thrown = std::current_exception();
    }
  }
  ASSERT_TRUE(thrown);
  EXPECT_THAT([&] { std::rethrow_exception(thrown); }, Fails<ReadError>("ulimit -n"));
}

TEST(Limits, AVideoHoldsOneDescriptorUntilItIsClosed) {
  static_cast<void>(Video(case_path("vfr.mkv")));
  const auto before = entries_in("/proc/self/fd");
  const Video video(case_path("vfr.mkv"), {.num_threads = 4});
  static_cast<void>(video.sample(8));
  EXPECT_EQ(entries_in("/proc/self/fd"), before + 1);
  video.close();
  EXPECT_THROW(Video(case_path("cases.json")), FormatError);
  EXPECT_EQ(entries_in("/proc/self/fd"), before);
}

}  // namespace
}  // namespace surereel::av::test
