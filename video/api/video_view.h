#pragma once

#include <memory>
#include <vector>

#include "api/delivery.h"
#include "base/file_warnings.h"
#include "fetch/fetcher.h"
#include "surereel/frame.h"
#include "surereel/info.h"

namespace surereel::detail {

/// An indexed stream seen through one set of options. It is thread-safe.
class VideoView {
 public:
  /// The options must outlive it.
  VideoView(std::shared_ptr<const StreamIndex> index, const Options& options,
            const DecoderSettings& settings, Call& call);

  [[nodiscard]] Frame frame(FrameNumber number, Call& call);
  /// In the order given, repeats included. `out` may be undefined.
  [[nodiscard]] Frames frames(const std::vector<FrameNumber>& numbers, const Tensor& out,
                              Call& call);
  [[nodiscard]] Info info(Call& call) const;

  [[nodiscard]] const std::shared_ptr<const StreamIndex>& index() const { return index_; }
  [[nodiscard]] const Delivery& delivery() const { return delivery_; }

 private:
  std::shared_ptr<const StreamIndex> index_;
  FileWarnings warnings_;
  Delivery delivery_;
  Fetcher fetcher_;
  /// Holds the one Info, so that no lock is needed here.
  Shelf info_{std::size_t{1} << 20};
};

}  // namespace surereel::detail
