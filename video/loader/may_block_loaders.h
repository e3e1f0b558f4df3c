#pragma once

namespace surereel::detail::loader {

/// Marks a scope of this thread for which some loader's threads may be waiting, such as a callback.
/// A pass that is closed within one tells its threads to end, and does not wait until they have.
class MayBlockLoaders {
 public:
  MayBlockLoaders() noexcept { ++depth(); }
  MayBlockLoaders(const MayBlockLoaders&) = delete;
  MayBlockLoaders& operator=(const MayBlockLoaders&) = delete;
  ~MayBlockLoaders() { --depth(); }

  [[nodiscard]] static bool active() noexcept { return depth() > 0; }

 private:
  static int& depth() noexcept {
    thread_local int scopes = 0;
    return scopes;
  }
};

}  // namespace surereel::detail::loader
