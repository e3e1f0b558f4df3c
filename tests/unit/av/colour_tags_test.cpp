#include "av/colour_tags.h"

#include <gtest/gtest.h>

#include "av/handles.h"

namespace surereel::av {
namespace {

TEST(ColourTags, NumbersThatNameNothingBecomeUnspecified) {
  const FramePtr frame = make_frame();
  const int damaged = 33;
  std::memcpy(&frame->chroma_location, &damaged, sizeof damaged);
  std::memcpy(&frame->color_trc, &damaged, sizeof damaged);
  frame->colorspace = AVCOL_SPC_BT709;
  mend_colour_tags(*frame, frame->colorspace);
  EXPECT_EQ(frame->chroma_location, AVCHROMA_LOC_UNSPECIFIED);
  EXPECT_EQ(frame->color_trc, AVCOL_TRC_UNSPECIFIED);
  EXPECT_EQ(frame->colorspace, AVCOL_SPC_BT709);
}

}  // namespace
}  // namespace surereel::av
