#include <gtest/gtest.h>

#include <algorithm>

#include "surereel/error.h"
#include "surereel/video.h"

namespace surereel {
namespace {

TEST(Motion, TheBlocksOfATurnedVideoLieInItsUprightPicture) {
  const Video video(SUREREEL_CASES_DIR "/rotated_90.mp4");
  const Motion motion = video.motion({-1, 0});
  EXPECT_EQ(motion.kind.at(1), 'I');
  EXPECT_EQ(motion.vectors.at(1).shape(), (Shape{0, 7}));
  const Tensor& vectors = motion.vectors.at(0);
  Size reach{0, 0};
  for (std::int64_t block = 0; block < vectors.shape()[0]; ++block) {
    const float* row = vectors[block].data_as<float>();
    reach.height = std::max(reach.height, static_cast<int>(row[0] + row[2]));
    reach.width = std::max(reach.width, static_cast<int>(row[1] + row[3]));
  }
  EXPECT_EQ(reach, video.picture_size());
}

TEST(Motion, ACodecWithoutVectorsIsUnsupported) {
  const Video video(SUREREEL_CASES_DIR "/vp9_alt_ref.webm");
  EXPECT_THROW(static_cast<void>(video.motion({1})), UnsupportedError);
}

}  // namespace
}  // namespace surereel
