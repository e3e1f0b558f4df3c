#pragma once

#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <vector>

#include "api/video_view.h"
#include "loader/settings.h"
#include "surereel/error.h"

namespace surereel::detail::loader {

/// One source, opened once for all of its clips by whichever thread comes first.
class SharedVideo {
 public:
  SharedVideo(const Settings& settings, std::int64_t source,
              std::shared_ptr<const DecoderPool> pool = nullptr);

  [[nodiscard]] const std::string& name() const { return source_.name(); }
  /// With the loader's own picture options. Every caller gets the same view or the same error.
  [[nodiscard]] VideoView& open(const Stop& stop);
  /// The first warning of each kind, once.
  [[nodiscard]] std::vector<Warning> take_warnings();

  /// Runs `work` as one call on this source.
  template <class Work>
  auto run(const Stop& stop, Work work) {
    try {
      Call call(name(), options_, stop, counters_);
      return call.run([&] { return work(call); });
    } catch (const MisfitError& misfit) {
      // Other videos may fit the same options, so here it is trouble with one file.
      throw UnsupportedError(misfit.source(), misfit.cause());
    }
  }

 private:
  Source source_;
  Options options_;
  Counters counters_;
  std::shared_ptr<const DecoderPool> pool_;
  std::mutex warnings_mutex_;
  std::vector<Warning> warnings_;
  std::size_t warnings_taken_ = 0;
  std::mutex opening_;
  std::optional<VideoView> view_;
  std::exception_ptr failure_;
};

/// Whether the error says that the source is bad, and not that the process is stopping or has run
/// short of something.
[[nodiscard]] bool blames_the_source(const Error& error);

}  // namespace surereel::detail::loader
