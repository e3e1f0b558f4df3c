#pragma once

namespace surereel::detail {

enum class TrialResult { Passed, Crashed, CouldNotRun };

/// Calls `work(argument)` in a child that shares our memory, while this thread waits. A crash
/// there leaves no core file, raises no SIGCHLD and reaches none of the host's signal handlers.
/// The cost does not grow with the host's size. `work` must not allocate, lock or throw.
[[nodiscard]] TrialResult run_isolated(void (*work)(void*), void* argument);

}  // namespace surereel::detail
