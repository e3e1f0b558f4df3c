#include "surereel/torch.h"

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

}  // namespace
}  // namespace surereel
