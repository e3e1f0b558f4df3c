#include "fetch/fetch.h"

#include <gtest/gtest.h>

#include "av/decoder_choice.h"
#include "base/owned_call.h"
#include "surereel/video.h"

namespace surereel::detail {
namespace {

std::string path_of(const std::string& name) { return SUREREEL_CASES_DIR "/" + name; }

std::string text_of(const Tensor& tensor) { return {tensor.data_as<char>(), tensor.byte_count()}; }

struct TestStream {
  TestStream(const std::string& name, std::shared_ptr<const DecoderPool> pool, Call& call)
      : path(path_of(name)),
        index(std::make_shared<const StreamIndex>(
            IndexRequest{av::open_input(path, {}, call), {"video"}, kSettings}, call)),
        stream(index, kSettings, std::move(pool), 0),
        recipe({}, index->video().first_format, kSettings.pixel_limit, path) {}

  Request ask(FrameNumber frame) {
    const TensorSpec& spec = recipe.specs().front();
    const Tensor& result =
        results.emplace_back(frame, Tensor::empty(spec.dtype, spec.shape)).second;
    return {frame, &recipe, {{result.data_as<std::byte>()}}};
  }

  void expect_right_pixels() const {
    const Video video(path);
    for (const auto& [frame, result] : results) {
      EXPECT_TRUE(text_of(result) == text_of(video.frame(frame).data)) << path << ' ' << frame;
    }
  }

  static constexpr DecoderSettings kSettings{.threads = 1, .pixel_limit = 1 << 24};
  std::string path;
  std::shared_ptr<const StreamIndex> index;
  OpenStream stream;
  Recipe recipe;
  std::vector<std::pair<FrameNumber, Tensor>> results;
};

TEST(Fetch, MeetsRequestsInAnyOrder) {
  for (const int threads : {1, 3}) {
    OwnedCall owned;
    Call& call = owned.call;
    TestStream file("h264_open_gop.mp4", std::make_shared<const DecoderPool>(4), call);
    const std::vector requests{file.ask(40), file.ask(3), file.ask(33), file.ask(40), file.ask(0)};
    for (const Outcome& outcome : fetch(file.stream, requests, threads, call)) {
      EXPECT_EQ(outcome.fate, Fate::Intact);
    }
    file.expect_right_pixels();
    EXPECT_EQ(call.counters().frames_delivered, requests.size());
  }
}

TEST(Fetch, NeverGoesOnWithADecoderThatLacksReferences) {
  if (av::software_decoder(AV_CODEC_ID_AV1) == nullptr) GTEST_SKIP() << "this FFmpeg has no AV1";
  OwnedCall owned;
  Call& call = owned.call;
  for (FrameNumber frame = 1; frame < 20; ++frame) {
    TestStream av1("av1.mp4", std::make_shared<const DecoderPool>(1), call);
    // As a step that is not the last of its fetch leaves its cursor.
    const PlannedStream planned{&av1.index->table()};
    const std::shared_ptr<Cursor> cursor = av1.stream.lease_cursor(frame, av1.index->gops());
    cursor->run(
        plan_steps(planned, {&frame, 1}).front(), {.keep_from = INT32_MAX},
        [](FrameNumber, Picture&) {}, call);
    av1.stream.give_back(cursor);

    const std::vector requests{av1.ask(frame + 1), av1.ask(frame + 2), av1.ask(31)};
    static_cast<void>(fetch(av1.stream, requests, 1, call));
    av1.expect_right_pixels();
  }
}

TEST(Fetch, DecodesAGopOnceForAllThatWantIt) {
  const auto decoded_for = [](const std::vector<FrameNumber>& frames) {
    OwnedCall owned;
    TestStream file("h264_b_pyramid.mp4", std::make_shared<const DecoderPool>(1), owned.call);
    std::vector<Request> requests;
    requests.reserve(frames.size());
    for (const FrameNumber frame : frames) requests.push_back(file.ask(frame));
    static_cast<void>(fetch(file.stream, requests, 1, owned.call, Forecast{}));
    return owned.call.counters().snapshot().frames_decoded;
  };
  EXPECT_GT(decoded_for({9}), 1);
  EXPECT_EQ(decoded_for({9, 0, 9}), decoded_for({9}));
}

TEST(DecoderPool, ServesAnotherFileThatWasEncodedAlike) {
  OwnedCall owned;
  Call& call = owned.call;
  const auto pool = std::make_shared<const DecoderPool>(2);
  const auto lease_for = [&](const std::string& name) {
    const TestStream file(name, pool, call);
    const VideoParameters& video = file.index->video();
    return pool->lease({video, video.first_headers, TestStream::kSettings}, name);
  };
  PooledDecoder used = lease_for("rotated_90.mp4");
  const Decoder* decoder = used.decoder.get();
  pool->give_back(std::move(used));
  EXPECT_NE(lease_for("vp9_alt_ref.webm").decoder.get(), decoder);
  EXPECT_EQ(lease_for("rotated_270.mp4").decoder.get(), decoder);
}

}  // namespace
}  // namespace surereel::detail
