#include "base/call.h"

#include <gmock/gmock.h>

#include <cmath>
#include <future>

#include "base/closable.h"
#include "base/owned_call.h"
#include "os/threads.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

using namespace std::chrono_literals;

[[noreturn]] void check_for_ever(Call& call) {
  for (;; std::this_thread::sleep_for(1ms)) call.check();
}

TEST(Call, ItsOwnTimeoutReplacesTheReaders) {
  OwnedCall hasty({.timeout = 1ms}, {.timeout = 1h});
  EXPECT_THROW(check_for_ever(hasty.call), TimeoutError);
  OwnedCall patient({.timeout = Seconds(HUGE_VAL)}, {.timeout = 1ns});
  std::this_thread::sleep_for(1ms);
  EXPECT_NO_THROW(patient.call.check());
  for (const double seconds : {0.0, -1.0, double{NAN}}) {
    EXPECT_THROW(OwnedCall({.timeout = Seconds(seconds)}), std::invalid_argument);
  }
}

TEST(Call, PollsOnlyOnTheCallersThread) {
  int polls = 0;
  OwnedCall owned({.poll = [&] { ++polls; }});
  std::this_thread::sleep_for(60ms);
  std::jthread([&] { owned.call.check(); }).join();
  EXPECT_EQ(polls, 0);
  owned.call.check();
  EXPECT_EQ(polls, 1);
}

TEST(Call, WarningsComeAfterTheWorkEvenIfItFails) {
  std::vector<std::string> heard;
  OwnedCall owned({},
                  {.on_warning = [&](const Warning& given) { heard.push_back(given.message); }});
  const auto work = [&] {
    owned.call.warn(WarningCode::Damage, "\x1b[2J");
    EXPECT_TRUE(heard.empty());
    throw FormatError("source", "no");
  };
  EXPECT_THROW(owned.call.run(work), FormatError);
  EXPECT_THAT(heard, testing::ElementsAre("source: \\x1b[2J"));
}

TEST(PatientMutex, AWaiterMeetsItsDeadline) {
  PatientMutex mutex;
  const auto held = mutex.try_lock();
  auto waiter = std::async(std::launch::async, [&] {
    OwnedCall owned({.timeout = 5ms});
    return mutex.lock(owned.call).owns_lock();
  });
  EXPECT_THROW(waiter.get(), TimeoutError);
}

TEST(RunOnThreads, TheFirstFailureStopsTheOthersAndIsThrown) {
  for (int failing = 0; failing < 3; ++failing) {
    OwnedCall owned;
    const auto work = [&](int worker) {
      if (worker == failing) throw DamageError("source", "lost");
      check_for_ever(owned.call);
    };
    EXPECT_THROW(run_on_threads(3, owned.call, work), DamageError);
  }
}

TEST(RunOnThreads, TheCallerGoesOnPollingOnceItsOwnShareIsDone) {
  struct Interrupt {};
  OwnedCall owned({.poll = [] { throw Interrupt(); }});
  const auto work = [&](int worker) {
    if (worker > 0) check_for_ever(owned.call);
  };
  EXPECT_THROW(run_on_threads(2, owned.call, work), Interrupt);
}

TEST(Closable, TheLastUserFreesIt) {
  const auto thing = std::make_shared<int>();
  using Holder = Closable<std::shared_ptr<int>>;
  Holder holder;
  holder.open(thing);
  {
    const Holder::Use use(holder);
    holder.close();
    holder.close();
    EXPECT_FALSE(Holder::Use(holder));
    EXPECT_EQ(*use, thing);
  }
  EXPECT_EQ(thing.use_count(), 1);
}

}  // namespace
}  // namespace surereel::detail
