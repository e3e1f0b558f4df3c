#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>

#include "surereel/audit.h"
#include "surereel/error.h"
#include "surereel/prepare.h"
#include "surereel/video.h"
#include "tools/copy/settings.h"

namespace surereel {
namespace {

namespace fs = std::filesystem;

class Copies : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directories(raw);
    for (const char* name : {"audio_first.mkv", "gray.mkv", "odd_size.webm", "rotated_90.mp4",
                             "size_change.ts", "uneven.gif"}) {
      fs::copy_file(fs::path(SUREREEL_CASES_DIR) / name, raw / name);
    }
  }
  void TearDown() override { fs::remove_all(folder); }

  const fs::path folder =
      fs::temp_directory_path() / ("surereel-copies-" + std::to_string(getpid()));
  const fs::path raw = folder / "raw";
};

TEST_F(Copies, AFolderIsPreparedOnThreadsAndReportedOnTheCallers) {
  fs::copy_file(SUREREEL_CASES_DIR "/cases.json", raw / "zero.mp4");
  std::vector<double> shares;
  std::size_t told = 0;
  const CopyOptions copy{.size = 50, .on_progress = [&](double share) { shares.push_back(share); }};
  const FolderOptions three{.jobs = 3, .on_file = [&](const Copy& /*ended*/) { ++told; }};
  std::vector<Copy> copies = prepare_folder(raw, folder / "out", copy, three, {.num_threads = 1});
  ASSERT_EQ(copies.size(), 7);
  EXPECT_EQ(told, 7);
  EXPECT_TRUE(std::ranges::is_sorted(shares) && shares.back() == 1);
  EXPECT_THROW(std::rethrow_exception(copies.back().error), FormatError);
  copies.pop_back();
  for (const Copy& each : copies) {
    const AuditReport report = audit(each.path);
    EXPECT_TRUE(each.made && report.ok) << each.path;
    EXPECT_EQ(report.info.value().num_frames, Video(each.source).size());
  }
}

TEST_F(Copies, AStopLeavesNothing) {
  std::stop_source stop;
  const CopyOptions copy{.on_progress = [&](double share) {
    if (share > 0.5) stop.request_stop();
  }};
  EXPECT_THROW(cut(raw / "audio_first.mkv", folder / "a.mp4", 0.5, {}, copy, {},
                   {.token = stop.get_token()}),
               CancelledError);
  EXPECT_THROW(static_cast<void>(audit(raw / "gray.mkv", {}, {}, {.token = stop.get_token()})),
               CancelledError);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST(SizeOfCopy, IsEvenAndNeverLargerThanAskedOrThanTheSource) {
  using detail::size_of_copy;
  EXPECT_EQ(size_of_copy({720, 1280}, 256), (Size{256, 456}));
  EXPECT_EQ(size_of_copy({1280, 720}, 255), (Size{452, 254}));
  EXPECT_EQ(size_of_copy({97, 161}, 256), (Size{96, 160}));
  EXPECT_EQ(size_of_copy({1, 9}, {}), (Size{2, 8}));
}

}  // namespace
}  // namespace surereel
