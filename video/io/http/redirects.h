#pragma once

// Remembering where an object's redirects lead.
//
// The Hugging Face Hub, for one, redirects to a signed link, and counts each redirect against a
// quota. So one transfer resolves the URL while the others wait, and all then go straight to the
// target. When the target refuses, its signature has either expired or covers only the range that
// was first asked for. The URL is then resolved again with no range, which gives a link for any.
// If that link is of no more use than the first, each request follows the redirects for itself.

#include <memory>
#include <optional>

#include "io/url.h"

namespace surereel::detail::http {

class Transfer;

class Redirects {
 public:
  [[nodiscard]] const std::optional<Url>& target() const { return target_; }
  [[nodiscard]] bool links_serve_once() const { return wasted_ >= kMostWasted; }
  /// Whether a request that has followed so many redirects is expected to meet another, and
  /// should name no range.
  [[nodiscard]] bool is_on_the_way(int hops) const { return hops < hops_ && !links_serve_once(); }

  /// The object was found at the end of so many redirects.
  void remember(const Url& target, int hops) {
    hops_ = hops;
    reused_ = false;
    if (hops == 0 || !links_serve_once()) target_ = target;
  }
  /// The remembered target has served another request.
  void note_reuse() {
    reused_ = true;
    wasted_ = 0;
  }
  void forget(const Url& target) {
    if (target_ != target) return;
    target_.reset();
    if (!reused_) ++wasted_;
  }
  void stop_remembering() { wasted_ = kMostWasted; }

  /// The transfer that is finding the target.
  std::weak_ptr<Transfer> resolver;

 private:
  static constexpr int kMostWasted = 2;

  std::optional<Url> target_;
  int hops_ = 0;
  bool reused_ = false;
  /// Targets in a row that served only one request.
  int wasted_ = 0;
};

}  // namespace surereel::detail::http
