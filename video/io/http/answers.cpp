// What a transfer makes of an answer's head and body as they come.

#include <algorithm>

#include "io/http/transfer.h"

namespace surereel::detail::http {
namespace {

constexpr std::size_t kDownloadBuffer = std::size_t{1} << 20;
/// An error's body is read this far, so that its connection can be used again.
constexpr std::size_t kLongestSideBody = std::size_t{64} << 10;

}  // namespace

void Transfer::take_head() {
  const long status = request_->status();
  if (verdict_ != Verdict::None || (status != 200 && status != 206)) return;
  verdict_ = object_->versions ? judge_later_answer() : judge_first_answer();
  if (!object_->versions) return;
  if (remembered_) {
    object_->redirects.note_reuse();
  } else {
    object_->redirects.remember(url_, hops_);
    stop_resolving();
  }
}

Transfer::Verdict Transfer::judge_first_answer() {
  if (request_->offset() != next_) return Verdict::WrongRange;
  Object& object = *object_;
  Version version = request_->version();
  const bool partial = request_->status() == 206;
  const std::string encoding = lower_case(request_->header("Content-Encoding"));
  const bool packed = !object.inflate && (encoding == "gzip" || encoding == "deflate");
  if (packed || (partial && !version.size && !forward_only())) {
    if (next_ > 0) return Verdict::WrongRange;
    object.inflate = packed;
    object.settings.forward_only = true;
    return Verdict::AskAgain;
  }
  if (object.inflate) version.size.reset();
  object.takes_ranges = version.size && (partial || request_->header("Accept-Ranges") == "bytes");
  // A cache that has yet to fill may answer whole this once, and a small file needs no ranges.
  // Otherwise this same answer is read on, since some URLs work only once.
  if (!object.takes_ranges && !(version.size && *version.size <= end_)) {
    object.settings.forward_only = true;
  }
  object.first_target = url_;
  object.versions.emplace(std::move(version), next_);
  return Verdict::Good;
}

Transfer::Verdict Transfer::judge_later_answer() {
  if (range_left_out_) return Verdict::AskAgain;  // there are fewer redirects than there were
  Versions& versions = *object_->versions;
  const Versions::Match match = versions.match(request_->version());
  if (match == Versions::Match::OtherLength) return Verdict::Changed;
  if (match == Versions::Match::Known) versions.note_known(asked_at_);
  const std::optional<std::int64_t> offset = request_->offset();
  if (sampling_) return offset == versions.sample_offset() ? Verdict::Sample : Verdict::WrongRange;
  if (match != Versions::Match::Known) return Verdict::OtherVersion;
  if (offset == next_) return Verdict::Good;
  // Reading up to the place is the only way to go on where there are no ranges. Doing so for each
  // range of a large file would take time quadratic in its length.
  if (offset != 0 || (object_->takes_ranges && !forward_only())) return Verdict::WrongRange;
  skip_ = next_;
  return Verdict::Good;
}

std::size_t Transfer::take_body(std::string_view data) {
  heard_at_ = Clock::now();
  take_head();
  if (verdict_ == Verdict::None || verdict_ == Verdict::Sample) {
    return side_body_.append(data).size() < kLongestSideBody ? data.size() : 0;
  }
  if (verdict_ != Verdict::Good) return 0;
  const std::scoped_lock lock(inbox.mutex);
  if (forward_only() && inbox.bytes.size() >= kDownloadBuffer) {
    inbox.full = paused_ = true;
    return CURL_WRITEFUNC_PAUSE;
  }
  const std::int64_t skipped = std::min(skip_, std::ssize(data));
  // Such a server may give no tag either.
  if (!object_->versions->fits_sample(next_ - skip_, data.substr(0, skipped))) {
    verdict_ = Verdict::Changed;
    return 0;
  }
  skip_ -= skipped;
  data.remove_prefix(skipped);
  if (!forward_only()) {
    data = data.substr(0, end_ - next_);
    inbox.bytes.reserve(std::clamp<std::int64_t>(*object_->size() - begin_, 0, size()));
  }
  object_->versions->note_bytes(next_, data);
  inbox.bytes += data;
  next_ += std::ssize(data);
  inbox.changed.notify_all();
  return skipped + data.size();
}

}  // namespace surereel::detail::http
