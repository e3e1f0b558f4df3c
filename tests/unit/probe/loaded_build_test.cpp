#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "av/ffmpeg.h"
#include "probe/gate.h"
#include "surereel/error.h"
#include "surereel/probe.h"

// These hold on every FFmpeg, the crashing ones included.
namespace surereel {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Field;
using testing::HasSubstr;
using testing::Optional;
using testing::ThrowsMessage;

/// The control: a forked child converts into a tight RGB picture, as a naive program would.
bool naive_conversion_crashes() {
  const pid_t child = fork();
  if (child == 0) {
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    constexpr int kWidth = 426;
    constexpr int kHeight = 240;
    AVFrame* picture = av_frame_alloc();
    picture->width = kWidth;
    picture->height = kHeight;
    picture->format = AV_PIX_FMT_YUV420P;
    av_frame_get_buffer(picture, 64);
    const std::array<std::uint8_t*, 4> rgb = {
        static_cast<std::uint8_t*>(av_malloc(std::size_t{kWidth} * 3 * (kHeight + 1)))};
    const std::array<int, 4> strides = {kWidth * 3};
    sws_scale(sws_getContext(kWidth, kHeight, AV_PIX_FMT_YUV420P, kWidth, kHeight, AV_PIX_FMT_RGB24,
                             SWS_BICUBIC, nullptr, nullptr, nullptr),
              picture->data, picture->linesize, 0, kHeight, rgb.data(), strides.data());
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV;
}

TEST(LoadedBuild, IsRefusedExactlyWhenTheNaiveConversionCrashes) {
  const bool crashes = naive_conversion_crashes();
  const Report report = probe();
  ASSERT_EQ(report.ok, !crashes) << to_text(report);
  if (!crashes) {
    EXPECT_FALSE(detail::require_safe_build().warning);
    return;
  }
  EXPECT_EQ(report.trial, "crashed");
  EXPECT_THAT([] { detail::require_safe_build(); },
              ThrowsMessage<UnsafeBuildError>(
                  AllOf(HasSubstr("/libswscale.so"), HasSubstr("SUREREEL_ALLOW_UNSAFE=1"))));

  // NOLINTBEGIN(concurrency-mt-unsafe): one thread
  setenv("SUREREEL_ALLOW_UNSAFE", "1", 1);
  EXPECT_THAT(detail::require_safe_build().warning, Optional(HasSubstr("swscale-ssse3-crash")));
  EXPECT_TRUE(probe().ok);
  EXPECT_THAT(probe().findings, Contains(AllOf(Field(&Finding::id, "swscale-ssse3-crash"),
                                               Field(&Finding::severity, Severity::Warn))));
  unsetenv("SUREREEL_ALLOW_UNSAFE");
  // NOLINTEND(concurrency-mt-unsafe)
}

TEST(LoadedBuild, NamesTheFilesThatAreLoaded) {
  const Report report = probe();
  EXPECT_EQ(report.ffmpeg, av_version_info());
  ASSERT_EQ(report.libraries.size(), 5U);
  for (const Report::Library& library : report.libraries) {
    EXPECT_THAT(library.path, HasSubstr("/lib" + library.name));
    EXPECT_TRUE(std::filesystem::exists(library.path)) << library.path;
  }
  EXPECT_EQ(report.libraries[1].built_against, AV_STRINGIFY(LIBAVCODEC_VERSION));
  EXPECT_THAT(report.decoders, Contains(Field(&Report::Decoder::name, "h264")));
}

TEST(LoadedBuild, KeepsItsLogLevelUntilAsked) {
  (void)probe();
  EXPECT_EQ(av_log_get_level(), AV_LOG_INFO);
  set_ffmpeg_log_level("error");
  EXPECT_EQ(av_log_get_level(), AV_LOG_ERROR);
  EXPECT_THAT([] { set_ffmpeg_log_level("loud"); },
              ThrowsMessage<std::invalid_argument>(AllOf(HasSubstr("loud"), HasSubstr("quiet"))));
  set_ffmpeg_log_level("info");
}

}  // namespace
}  // namespace surereel
