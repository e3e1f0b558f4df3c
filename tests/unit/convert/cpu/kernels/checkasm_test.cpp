// Every kernel on every target that this CPU runs, against the scalar reference.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>

#include "convert/cpu/kernels/exercises.h"
#include "convert/cpu/kernels/targets.h"

namespace surereel::kernels {
namespace {

enum class Place { AtEnd, AtStart, Misaligned };

/// Hands out memory between two pages that fault when touched. Mappings are kept for reuse.
class GuardedPages {
 public:
  GuardedPages() = default;
  GuardedPages(const GuardedPages&) = delete;
  GuardedPages& operator=(const GuardedPages&) = delete;
  ~GuardedPages() {
    for (const auto& [size, start] : idle_) munmap(start - page_, size + 2 * page_);
  }

  Workspace::Block allocate(std::size_t bytes, std::size_t alignment, Place place, int shift) {
    const std::size_t size = (bytes + 2 * kMargin + 64 * alignment + page_ - 1) / page_ * page_;
    std::byte* start = take(size);
    std::byte* data = place == Place::AtEnd     ? start + size - bytes
                      : place == Place::AtStart ? start
                                                : start + kMargin + shift % 64 * alignment;
    const std::size_t before = std::min<std::size_t>(kMargin, data - start);
    const std::size_t after = std::min<std::size_t>(kMargin, start + size - data - bytes);
    return {std::shared_ptr<void>(start, [=, this](void*) { idle_.emplace(size, start); }),
            {data - before, before + bytes + after},
            data};
  }

 private:
  static constexpr std::size_t kMargin = 192;

  std::byte* take(std::size_t size) {
    if (auto node = idle_.extract(size)) return node.mapped();
    void* all = mmap(nullptr, size + 2 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED) throw std::bad_alloc();
    std::byte* start = static_cast<std::byte*>(all) + page_;
    if (mprotect(start, size, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
    return start;
  }

  std::size_t page_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::multimap<std::size_t, std::byte*> idle_;
};

/// --gtest_random_seed=N tries other cases.
std::uint64_t seed_for(int trial) {
  return (static_cast<std::uint64_t>(testing::GTEST_FLAG(random_seed)) << 32) + trial;
}

bool passes(const Exercise& exercise, const Kernels& kernels, GuardedPages& pages, int trial) {
  constexpr int kEveryWidthUpTo = 330;
  Workspace dice(seed_for(trial));
  const int width = trial / 3 < kEveryWidthUpTo ? trial / 3 + 1 : dice.number(1, 2100);
  const Area area{width, dice.number(1, trial % 16 == 0 ? kMaxQuickTaps : 10)};
  Workspace space(seed_for(trial), [&](std::size_t bytes, std::size_t alignment) {
    return pages.allocate(bytes, alignment, static_cast<Place>(trial % 3), dice.number(0, 63));
  });
  return matches_reference(exercise.prepare(space, area), space, kernels);
}

class Checkasm : public testing::TestWithParam<std::size_t> {};

TEST_P(Checkasm, EveryTargetMatchesTheReference) {
  GuardedPages pages;
  std::vector<Target> targets = compiled_targets();
  // The guard pages test the reference too, which is all that a CPU without vectors runs.
  targets.push_back({"scalar", &kReference, true, {}});
  for (const Target& target : targets) {
    if (!target.supported) continue;
    for (int trial = 0; trial < 1020; ++trial) {
      ASSERT_TRUE(passes(exercises()[GetParam()], *target.kernels, pages, trial))
          << target.name << ", trial " << trial;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, Checkasm, testing::Range<std::size_t>(0, exercises().size()),
                         [](const auto& test) {
                           std::string name(exercises()[test.param].name);
                           std::ranges::replace(name, '/', '_');
                           return name;
                         });

int calls_of_marked = 0;

TEST(Exercises, ReachEveryEntryOfTheTable) {
  // The table holds nothing but function pointers, and every kernel returns nothing.
  using Entry = void (*)();
  using Entries = std::array<Entry, sizeof(Kernels) / sizeof(Entry)>;
  for (std::size_t entry = 0; entry < Entries().size(); ++entry) {
    auto entries = std::bit_cast<Entries>(kReference);
    entries[entry] = [] { ++calls_of_marked; };
    calls_of_marked = 0;
    for (const Exercise& exercise : exercises()) {
      Workspace space(1);
      exercise.prepare(space, {8, 1})(std::bit_cast<Kernels>(entries));
    }
    EXPECT_GT(calls_of_marked, 0) << "entry " << entry;
  }
}

}  // namespace
}  // namespace surereel::kernels
