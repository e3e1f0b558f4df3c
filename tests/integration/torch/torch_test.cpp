#include "surereel/torch.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <set>
#include <thread>
#include <utility>

#include "surereel/surereel.h"

namespace surereel {
namespace {

using ::testing::ElementsAre;

TEST(ToTorch, KeepsTheAddressShapeAndType) {
  const std::pair<DType, at::ScalarType> types[] = {{DType::UInt8, at::kByte},
                                                    {DType::UInt16, at::kUInt16},
                                                    {DType::Float32, at::kFloat},
                                                    {DType::Float16, at::kHalf},
                                                    {DType::BFloat16, at::kBFloat16}};
  for (const auto& [ours, theirs] : types) {
    const Tensor tensor = Tensor::empty(ours, {3, 4, 5});
    const at::Tensor shared = to_torch(tensor);
    EXPECT_EQ(shared.data_ptr(), tensor.data());
    EXPECT_EQ(shared.scalar_type(), theirs);
    EXPECT_THAT(shared.sizes(), ElementsAre(3, 4, 5));
    EXPECT_EQ(from_torch(shared).dtype(), ours);
  }
}

TEST(ToTorch, KeepsStrides) {
  const Tensor padded(Tensor::empty(DType::UInt8, {4, 64}).owner(), DType::UInt8, {4, 10}, {64, 1});
  EXPECT_THAT(to_torch(padded).strides(), ElementsAre(64, 1));
}

TEST(ToTorch, PassesEmptyAndUndefinedTensors) {
  EXPECT_THAT(to_torch(Tensor::empty(DType::UInt8, {0, 3, 8})).sizes(), ElementsAre(0, 3, 8));
  EXPECT_FALSE(to_torch(Tensor()).defined());
  EXPECT_FALSE(from_torch(at::Tensor()).defined());
}

TEST(ToTorch, OwnsTheMemoryUntilItsLastViewGoesOnAnyThread) {
  std::weak_ptr<void> memory;
  at::Tensor view;
  {
    const Tensor tensor = Tensor::empty(DType::UInt8, {3, 4, 5});
    memory = tensor.owner();
    view = to_torch(tensor)[1];
  }
  EXPECT_FALSE(memory.expired());
  std::thread([&] { view.reset(); }).join();
  EXPECT_TRUE(memory.expired());
}

TEST(FromTorch, SharesAViewAndKeepsItAlive) {
  Tensor ours;
  {
    const at::Tensor view = at::zeros({4, 6}).fill_(7).slice(1, 2, 5);
    const auto owners = view.storage().use_count();
    ours = from_torch(view);
    EXPECT_EQ(ours.data(), view.data_ptr());
    EXPECT_EQ(view.storage().use_count(), owners + 1);
  }
  EXPECT_THAT(ours.strides(), ElementsAre(6, 1));
  EXPECT_EQ(to_torch(ours).sum().item<float>(), 7 * 4 * 3);
}

TEST(FromTorch, RefusesWhatItCannotHold) {
  EXPECT_THROW((void)from_torch(at::zeros({2}, at::kLong)), std::invalid_argument);
  EXPECT_THROW((void)from_torch(at::zeros({2}, at::kMeta)), std::invalid_argument);
  EXPECT_THROW((void)from_torch(at::zeros({2}).sum()), std::invalid_argument);
}

const std::string kTorchVideo = SUREREEL_CASES_DIR "/h264_b_pyramid.mp4";

TEST(TorchFrames, AKeptFrameIsNeverOverwrittenAndOutlivesItsReader) {
  std::vector<at::Tensor> kept;
  std::vector<at::Tensor> copies;
  for (const Frame& frame : VideoReader(kTorchVideo)) {
    if (frame.index % 7 != 0) continue;
    kept.push_back(to_torch(frame.data));
    copies.push_back(kept.back().clone());
    EXPECT_EQ(kept.back().data_ptr(), frame.data.data());
  }
  EXPECT_EQ(std::ranges::distance(VideoReader(kTorchVideo, {.picture = {.flip = true}})), 60);
  for (std::size_t i = 0; i < kept.size(); ++i) EXPECT_TRUE(kept[i].equal(copies[i])) << i;
  EXPECT_FALSE(kept[0].equal(kept[1]));
}

TEST(TorchFrames, BuffersAreReused) {
  std::set<void*> addresses;
  for (const Frame& frame : VideoReader(kTorchVideo))
    addresses.insert(to_torch(frame.data).data_ptr());
  EXPECT_EQ(addresses.size(), 1);
}

TEST(TorchFrames, AVideoFillsTorchsMemory) {
  const Video video(kTorchVideo);
  const at::Tensor out = at::empty({2, 3, 96, 160}, at::kByte);
  video.frames({40, 3}, from_torch(out));
  EXPECT_TRUE(out[1].equal(to_torch(video[3].data)));
}

}  // namespace
}  // namespace surereel
