#include "io/http/transfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <random>
#include <utility>

#include "io/url.h"

namespace surereel::detail::http {
namespace {

constexpr int kMostRedirects = 10;
constexpr std::size_t kDownloadBuffer = std::size_t{1} << 20;
/// An error's body is read this far, so that its connection can be used again.
constexpr std::size_t kLongestComplaint = std::size_t{64} << 10;
constexpr std::chrono::seconds kLongestRetryAfter{120};

/// From 0.1 s, doubling up to 6.4, of which the second half is left to chance.
Clock::duration backoff(int failures) {
  const Clock::duration most = std::chrono::milliseconds(100) * (1 << std::min(failures - 1, 6));
  std::minstd_rand dice(Clock::now().time_since_epoch().count());
  return Clock::duration(std::uniform_int_distribution(most.count() / 2, most.count())(dice));
}

Failure changed() { return {"it has changed since it was opened; open it again", ESTALE}; }

}  // namespace

Transfer::Transfer(std::shared_ptr<Object> object, ByteExtent extent)
    : object_(std::move(object)), begin_(extent.begin), end_(extent.end), next_(extent.begin) {
  inbox.offset = begin_;
}

std::string Transfer::aim() {
  if (redirects_ == 0) {
    remembered_ = !object_->target.empty();
    url_ = remembered_ ? object_->target : object_->settings.url;
  }
  return UrlParts(url_).origin();
}

bool Transfer::awaits_scout() const {
  const std::shared_ptr<Transfer> scout = object_->scout.lock();
  return !remembered_ && redirects_ == 0 && scout && scout.get() != this && !scout->inherited();
}

CURL* Transfer::start() {
  if (!remembered_) object_->scout = weak_from_this();
  worth_.reset();
  asked_from_ = next_;
  paused_ = false;
  complaint_.clear();
  std::string range = fmt::format("{}-{}", next_, end_ - 1);
  if (forward_only()) range = next_ > 0 ? fmt::format("{}-", next_) : "";
  return request_.emplace(*object_, url_, range, [this](auto data) { return take_body(data); })
      .handle();
}

bool Transfer::complete() const {
  const std::optional<std::int64_t> size = object_->version ? object_->version->size : std::nullopt;
  return size && next_ >= (forward_only() ? *size : std::min(*size, end_));
}

void Transfer::take_head() {
  if (worth_ || (request_->status() != 200 && request_->status() != 206)) return;
  worth_ = appraise(*request_, next_, end_, *object_);
  if (worth_ != Worth::Good || remembered_) return;
  if (object_->first_target.empty()) object_->first_target = url_;
  object_->target = url_;
  stop_scouting();
}

std::size_t Transfer::take_body(std::string_view data) {
  take_head();
  if (!worth_) return complaint_.append(data).size() < kLongestComplaint ? data.size() : 0;
  if (worth_ != Worth::Good) return 0;
  const std::scoped_lock lock(inbox.mutex);
  if (!forward_only()) {
    data = data.substr(0, end_ - next_);
    inbox.bytes.reserve(size());
  } else if (inbox.bytes.size() >= kDownloadBuffer) {
    inbox.full = paused_ = true;
    return CURL_WRITEFUNC_PAUSE;
  }
  inbox.bytes += data;
  next_ += std::ssize(data);
  inbox.changed.notify_all();
  return data.size();
}

void Transfer::resume() {
  if (!paused_ || inbox.full) return;
  paused_ = false;
  curl_easy_pause(handle(), CURLPAUSE_CONT);
}

Transfer::Next Transfer::finish(CURLcode code) {
  if (code == CURLE_OK) take_head();
  Next next;
  if (worth_ == Worth::Good) {
    next = after_good_answer(code);
  } else if (worth_ == Worth::AskAgain) {
    next = follow(url_);
  } else if (worth_ == Worth::Changed) {
    next = give_up(changed());
  } else if (worth_ == Worth::WrongRange) {
    next =
        give_up({"the server ignored the range that was asked for; VideoReader can read a whole "
                 "file from it with \"seekable\" set to \"0\" in ffmpeg_options",
                 EIO});
  } else if (request_->status() >= 300 || code == CURLE_OK) {
    next = after_refusal();
  } else {
    forget_target();
    next = retry(request_->failure(code));
  }
  request_.reset();
  return next;
}

Transfer::Next Transfer::after_good_answer(CURLcode code) {
  const bool open_ended = !object_->version->size && code == CURLE_OK;
  if (complete() || (open_ended && request_->marks_its_end())) {
    const std::scoped_lock lock(inbox.mutex);
    inbox.state = Inbox::State::Done;
    inbox.changed.notify_all();
    return std::nullopt;
  }
  Failure failure = request_->failure(code);
  if (code == CURLE_OK) failure = {"it ended before its last byte came; try again", EIO, true};
  if (next_ == asked_from_) return retry(failure);
  const bool may_resume = code == CURLE_OK || (failure.passing && object_->settings.retries > 0);
  if (!may_resume || !object_->resumable) return give_up(failure);
  // It was cut short, or the server gives only so much at a time.
  failures_ = redirects_ = 0;
  return Clock::now();
}

Transfer::Next Transfer::after_refusal() {
  const long status = request_->status();
  Settings& settings = object_->settings;
  if (status == 412 || (status == 416 && object_->version)) return give_up(changed());
  if (status == 416) {  // it has no byte at that offset
    object_->version = Version{0};
    worth_ = Worth::Good;
    return after_good_answer(CURLE_OK);
  }
  if (const std::string region = request_->header("x-amz-bucket-region");
      settings.s3 && !object_->version && is_region(region) && region != settings.s3->region) {
    settings.s3->region = region;
    return follow(settings.url = settings.s3->url());
  }
  if (std::string url = request_->location(); !url.empty()) return follow(std::move(url));
  if (request_->asks_for_digest() && !UrlParts(settings.url).credentials.empty() &&
      !std::exchange(object_->digest, true)) {
    return follow(url_);
  }
  const Failure failure = request_->refusal(complaint_);
  // The target's signature may have expired, and the URL lead to a new one.
  if (!failure.passing && forget_target()) return Clock::now();
  return retry(failure);
}

Transfer::Next Transfer::follow(std::string url) {
  if (++redirects_ > kMostRedirects) return give_up({"its redirects do not end", ELOOP});
  if (!is_http_url(url)) return give_up({"it redirects to what is not HTTP", EIO});
  url_ = std::move(url);
  remembered_ = false;
  return Clock::now();
}

Transfer::Next Transfer::retry(Failure failure) {
  const std::chrono::seconds asked(request_->retry_after());
  if (!failure.passing || ++failures_ > object_->settings.retries || asked > kLongestRetryAfter) {
    return give_up(std::move(failure));
  }
  redirects_ = 0;
  stop_scouting();
  return Clock::now() + std::max<Clock::duration>(asked, backoff(failures_));
}

Transfer::Next Transfer::give_up(Failure failure) {
  retire(std::move(failure));
  return std::nullopt;
}

bool Transfer::forget_target() {
  if (!remembered_ || url_ == object_->settings.url) return false;
  if (object_->target == url_) object_->target.clear();
  return true;
}

void Transfer::stop_scouting() {
  if (object_->scout.lock().get() == this) object_->scout.reset();
}

void Transfer::retire(std::optional<Failure> failure) {
  request_.reset();
  stop_scouting();
  failures_ = redirects_ = 0;
  const std::scoped_lock lock(inbox.mutex);
  inbox.state = Inbox::State::Idle;
  inbox.failure = std::move(failure);
  inbox.changed.notify_all();
}

}  // namespace surereel::detail::http
