#include "surereel/clip_loader.h"

#include <gmock/gmock.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "surereel/video.h"

namespace surereel {
namespace {

using namespace std::chrono_literals;

const std::string kLoaderVideo = SUREREEL_CASES_DIR "/h264_b_pyramid.mp4";

std::vector<std::string> copies_of_video(int count) { return {std::size_t(count), kLoaderVideo}; }

std::string pixels_of(const Tensor& tensor) {
  return {tensor.data_as<char>(), tensor.byte_count()};
}

int loader_threads() {
  int count = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(task.path() / "comm") >> name;
    count += name == "surereel-clips" ? 1 : 0;
  }
  return count;
}

/// Waits for something that must come, however busy the machine is.
bool comes_true(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 30000 && !condition(); ++tries) std::this_thread::sleep_for(1ms);
  return condition();
}

/// Holds a loader's threads in the allocator until it is opened.
struct LoaderGate {
  std::atomic<bool> open = false;
  std::atomic<int> calls = 0;

  Allocator allocator() {
    return [this](std::size_t bytes) {
      ++calls;
      while (!open) std::this_thread::sleep_for(1ms);
      return std::shared_ptr<void>(std::malloc(bytes), std::free);
    };
  }
};

TEST(ClipLoader, PutsTheFramesItNamesInEachSlot) {
  const Video video(kLoaderVideo);
  ClipLoader loader(copies_of_video(7), {.frames = 4, .stride = 3, .batch_size = 3},
                    {.num_threads = 3});
  std::vector<std::int64_t> sources;
  for (const Batch& batch : loader) {
    ASSERT_EQ(batch.data.shape(), (Shape{std::ssize(batch), 4, 3, 96, 160}));
    for (std::int64_t clip = 0; clip < std::ssize(batch); ++clip) {
      const std::int64_t first = batch.index[clip * 4];
      const Frames wanted = video.frames({first, first + 3, first + 6, first + 9});
      EXPECT_TRUE(pixels_of(batch.data[clip]) == pixels_of(wanted.data));
      EXPECT_EQ(batch.pts[clip * 4 + 3], wanted.pts[3]);
      sources.push_back(batch.source[clip]);
    }
  }
  EXPECT_THAT(sources, testing::ElementsAre(0, 1, 2, 3, 4, 5, 6));
}

TEST(ClipLoader, ResumesAtEveryStepOnAnyNumberOfThreads) {
  const auto make = [](int threads) {
    return ClipLoader({kLoaderVideo, "missing.mp4", kLoaderVideo},
                      {.frames = 2,
                       .batch_size = 4,
                       .clips = 2,
                       .crops = 3,
                       .random_flip = 0.5,
                       .shuffle = true,
                       .on_error = OnError::Skip},
                      {.num_threads = threads, .picture = {.size = 32}});
  };
  ClipLoader unbroken = make(1);
  unbroken.set_epoch(3);
  std::vector<LoaderState> states{unbroken.state()};
  std::vector<std::string> batches;
  for (const Batch& batch : unbroken) {
    batches.push_back(pixels_of(batch.data));
    states.push_back(unbroken.state());
  }
  ASSERT_EQ(batches.size(), 5);
  for (const LoaderState& state : states) {
    ClipLoader resumed = make(4);
    resumed.restore(state);
    resumed.set_epoch(state.epoch);
    std::int64_t step = state.step;
    for (const Batch& batch : resumed) EXPECT_TRUE(pixels_of(batch.data) == batches.at(step++));
    EXPECT_EQ(step, 5);
  }
}

TEST(ClipLoader, MakesEachPassOfTheNextEpoch) {
  const auto starts = [](ClipLoader::Pass pass) {
    std::vector<std::int64_t> all;
    while (const auto batch = pass.next()) all.push_back(batch->index[0]);
    return all;
  };
  ClipLoader loader(copies_of_video(6), {.frames = 1}, {.picture = {.size = 8}});
  const auto first = starts(loader.start());
  const LoaderState finished = loader.state();
  const auto second = starts(loader.start());
  EXPECT_NE(first, second);
  EXPECT_EQ(loader.epoch(), 1);
  ClipLoader::Pass early = loader.start();
  loader.set_epoch(0);
  EXPECT_EQ(starts(std::move(early)), first);
  loader.restore(finished);
  EXPECT_EQ(starts(loader.start()), second);
}

TEST(ClipLoader, DecodesOnlySoFarAheadAndStopsWhenTheLoopIsLeft) {
  for (const auto& [clips, ahead] : {std::pair<ClipOptions, int>{{.frames = 1, .batch_size = 4}, 1},
                                     {{.frames = 1, .batch_size = 4, .prefetch = 3}, 3},
                                     {{.frames = 1}, 2}}) {
    LoaderGate gate{.open = true};
    ClipLoader loader(copies_of_video(400), clips,
                      {.num_threads = 2, .allocator = gate.allocator()});
    const int wanted = 1 + ahead;
    for ([[maybe_unused]] const Batch& batch : loader) {
      EXPECT_TRUE(comes_true([&] { return gate.calls >= wanted && loader_threads() >= 2; }));
      std::this_thread::sleep_for(100ms);
      break;
    }
    EXPECT_EQ(gate.calls, wanted);
    EXPECT_TRUE(comes_true([] { return loader_threads() == 0; }));
  }
}

TEST(ClipLoader, BeginsTheNextBatchWhileOneClipHoldsUpTheConsumer) {
  std::ifstream file(kLoaderVideo);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  LoaderGate gate{.open = true};
  std::size_t at = 0;
  const auto read = [&](std::span<std::byte> into) {
    EXPECT_TRUE(comes_true([&] { return gate.calls == 2; }));
    const std::size_t count = bytes.copy(reinterpret_cast<char*>(into.data()), into.size(), at);
    at += count;
    return count;
  };
  SourceList sources{Source::reader(
      {read, [&](std::int64_t offset) { at = offset; }, [&] { return std::ssize(bytes); }})};
  for (int row = 1; row < 16; ++row) sources.add(kLoaderVideo);
  ClipLoader loader(sources, {.frames = 1, .batch_size = 8},
                    {.num_threads = 2, .allocator = gate.allocator()});
  EXPECT_THAT(loader.begin()->valid, testing::Each(true));
}

TEST(ClipLoader, GoesOnAfterAWaitIsStopped) {
  LoaderGate gate;
  ClipLoader loader(copies_of_video(1), {.frames = 1}, {.allocator = gate.allocator()});
  ClipLoader::Pass pass = loader.start();
  std::stop_source cancelled;
  cancelled.request_stop();
  EXPECT_THROW(static_cast<void>(pass.next({.timeout = 10ms})), TimeoutError);
  EXPECT_THROW(static_cast<void>(pass.next({.token = cancelled.get_token()})), CancelledError);
  EXPECT_THROW(static_cast<void>(pass.next({.poll = [] { throw std::domain_error("stop"); }})),
               std::domain_error);
  gate.open = true;
  EXPECT_THAT(pass.next().value().valid, testing::ElementsAre(true));
  EXPECT_FALSE(pass.next());
}

TEST(ClipLoader, ClosesFromAnotherThread) {
  LoaderGate gate;
  ClipLoader loader(copies_of_video(9), {.frames = 1}, {.allocator = gate.allocator()});
  ClipLoader::Pass pass = loader.start();
  const std::jthread closer([&] {
    EXPECT_TRUE(comes_true([&] { return gate.calls > 0; }));
    pass.close();
  });
  EXPECT_THROW(static_cast<void>(pass.next()), CancelledError);
  gate.open = true;
}

/// A pass whose allocator does something to it, once, on one of the pass's own threads.
struct SelfHandledPass {
  explicit SelfHandledPass(const std::function<void(SelfHandledPass&)>& handle) {
    const auto marker = std::make_shared<int>();
    options_alive = marker;
    const Allocator allocator = [this, handle, marker](std::size_t bytes) {
      if (!entered.exchange(true)) {
        while (!released) std::this_thread::sleep_for(1ms);
        handle(*this);
        handled = true;
      }
      return std::shared_ptr<void>(std::malloc(bytes), std::free);
    };
    pass = ClipLoader(copies_of_video(8), {.frames = 1, .batch_size = 4},
                      {.num_threads = 3, .allocator = allocator})
               .start();
  }

  std::optional<ClipLoader::Pass> pass;
  std::weak_ptr<int> options_alive;
  std::atomic<bool> entered = false;
  std::atomic<bool> released = false;
  std::atomic<bool> handled = false;
};

TEST(ClipLoader, APassMayBeClosedOnItsOwnThread) {
  SelfHandledPass own([](SelfHandledPass& self) { self.pass->close(); });
  own.released = true;
  EXPECT_THROW(static_cast<void>(own.pass->next()), CancelledError);
  own.pass.reset();
  EXPECT_TRUE(own.handled);
  EXPECT_TRUE(own.options_alive.expired());
}

TEST(ClipLoader, APassMayBeDestroyedOnItsOwnThreadWhileItsConsumerWaits) {
  SelfHandledPass own([](SelfHandledPass& self) { self.pass.reset(); });
  const Stop stop{.poll = [&] { own.released = true; }};
  EXPECT_THROW(static_cast<void>(own.pass->next(stop)), CancelledError);
  EXPECT_TRUE(comes_true([&] { return own.handled && own.options_alive.expired(); }));
  EXPECT_TRUE(comes_true([] { return loader_threads() == 0; }));
}

TEST(ClipLoader, APassMayBeDestroyedByItsWarningHandler) {
  std::optional<ClipLoader::Pass> pass;
  pass = ClipLoader({SUREREEL_CASES_DIR "/truncated.mkv"}, {.frames = 1, .clips = 4},
                    {.on_warning = [&](const Warning& /*warning*/) { pass.reset(); }})
             .start();
  EXPECT_THAT(pass->next(), testing::Optional(testing::Field(&Batch::valid, testing::Each(true))));
  EXPECT_FALSE(pass.has_value());
}

TEST(ClipLoader, APassMayBeClosedByTheDeleterOfABatchThatClosingFrees) {
  std::optional<ClipLoader::Pass> pass;
  std::atomic<int> held = 0;
  const Allocator allocator = [&](std::size_t bytes) {
    ++held;
    return std::shared_ptr<void>(std::malloc(bytes), [&](void* memory) {
      std::free(memory);
      pass->close();
      --held;
    });
  };
  pass = ClipLoader(copies_of_video(2), {.frames = 1}, {.allocator = allocator}).start();
  const std::optional<Batch> first = pass->next();
  ASSERT_TRUE(comes_true([&] { return held == 2; }));
  pass->close();
  EXPECT_EQ(held, 1);
}

TEST(ClipLoader, NeverSkipsAFailureThatIsNotTheFiles) {
  const Allocator failing = [](std::size_t) -> std::shared_ptr<void> { throw std::bad_alloc(); };
  ClipLoader loader(copies_of_video(2), {.frames = 1, .on_error = OnError::Skip},
                    {.allocator = failing});
  EXPECT_THROW(static_cast<void>(loader.begin()), std::bad_alloc);
}

TEST(ClipLoader, WarnsOnTheCallersThreadOnceASource) {
  std::vector<std::thread::id> warned;
  ClipLoader loader({SUREREEL_CASES_DIR "/truncated.mkv"}, {.frames = 1, .clips = 4},
                    {.on_warning = [&](const Warning& warning) {
                      if (warning.code != WarningCode::Truncated) return;
                      warned.push_back(std::this_thread::get_id());
                    }});
  for (const Batch& batch : loader) EXPECT_TRUE(batch.valid[0]);
  EXPECT_THAT(warned, testing::ElementsAre(std::this_thread::get_id()));
}

}  // namespace
}  // namespace surereel
