#include "io/http/transfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <random>
#include <utility>

namespace surereel::detail::http {
namespace {

using namespace std::chrono_literals;

constexpr int kMostRedirects = 10;
/// How often a known version is looked for among others, before the object is said to have changed.
constexpr int kMostOtherVersions = 24;
/// The Hugging Face Hub's quotas are for five minutes.
constexpr std::chrono::seconds kLongestRetryAfter = 10min;

/// From 0.1 s, doubling up to 6.4, of which the second half is left to chance.
Clock::duration backoff(int failures) {
  const Clock::duration most = 100ms * (1 << std::min(failures - 1, 6));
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
  if (requests_ == 0) {
    remembered_ = object_->redirects.target().has_value();
    url_ = object_->redirects.target().value_or(object_->settings.url);
    hops_ = 0;
    resolved_without_range_ = false;
  }
  return url_.origin;
}

bool Transfer::awaits_resolver() const {
  if (remembered_ || requests_ > 0 || object_->redirects.links_serve_once()) return false;
  const std::shared_ptr<Transfer> resolver = object_->redirects.resolver.lock();
  return resolver && resolver.get() != this && !resolver->inherited();
}

std::string Transfer::range() const {
  if (sampling_) {
    const std::int64_t offset = object_->versions->sample_offset();
    return fmt::format("{}-{}", offset, offset + object_->versions->sample_size() - 1);
  }
  if (!forward_only()) return fmt::format("{}-{}", next_, end_ - 1);
  return next_ > 0 ? fmt::format("{}-", next_) : "";
}

CURL* Transfer::start(Reuse reuse) {
  if (!remembered_) object_->redirects.resolver = weak_from_this();
  range_left_out_ = !remembered_ && object_->redirects.is_on_the_way(hops_);
  resolved_without_range_ = resolved_without_range_ || range_left_out_;
  verdict_ = Verdict::None;
  asked_from_ = next_;
  skip_ = 0;
  asked_at_ = heard_at_ = Clock::now();
  paused_ = false;
  side_body_.clear();
  // A load balancer keeps a connection on one of its servers.
  if (other_versions_ > 1) reuse.age_limit = 0s;
  const std::scoped_lock lock(inbox.mutex);
  return request_
      .emplace(*object_, url_, range_left_out_ ? "" : range(), inbox.credentials, reuse,
               [this](auto data) { return take_body(data); })
      .handle();
}

bool Transfer::complete() const {
  const std::optional<std::int64_t> size = object_->size();
  return size && next_ >= (forward_only() ? *size : std::min(*size, end_));
}

void Transfer::resume() {
  if (!paused_ || inbox.full) return;
  paused_ = false;
  heard_at_ = Clock::now();
  curl_easy_pause(handle(), CURLPAUSE_CONT);
}

Clock::duration Transfer::silence() const { return paused_ ? 0s : Clock::now() - heard_at_; }

bool Transfer::is_silent_too_long() const {
  // A live stream may pause for any time, before its first byte too.
  const bool answered = request_->status() == 200 || request_->status() == 206;
  if (answered && !request_->content_length() && !object_->size()) return false;
  // A lost request is soon made again, and a server that is only slow gets longer each time.
  const bool last_try = failures_ >= object_->settings.retries;
  return silence() > 10s * (1 << (last_try ? 4 : std::min(failures_, 4)));
}

Transfer::Next Transfer::finish(CURLcode code) {
  if (code == CURLE_OK) take_head();
  Next next;
  if (verdict_ == Verdict::Good) {
    next = after_good_answer(code);
  } else if (verdict_ == Verdict::Sample) {
    next = after_sample(code);
  } else if (verdict_ == Verdict::AskAgain) {
    next = ask_again();
  } else if (verdict_ == Verdict::OtherVersion) {
    next = after_other_version();
  } else if (verdict_ == Verdict::Changed) {
    next = give_up(changed());
  } else if (verdict_ == Verdict::WrongRange) {
    // A cache does so while it fills.
    next =
        retry({"the server ignored the range that was asked for; VideoReader can read a whole "
               "file from it with seekable set to false in storage_options",
               EIO, true});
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
  const bool open_ended = !object_->size() && code == CURLE_OK;
  if (complete() || (open_ended && request_->marks_its_end())) {
    const std::scoped_lock lock(inbox.mutex);
    inbox.state = Inbox::State::Done;
    inbox.changed.notify_all();
    return std::nullopt;
  }
  Failure failure = request_->failure(code);
  if (code == CURLE_OK) failure = {"it ended before its last byte came; try again", EIO, true};
  if (next_ == asked_from_) return retry(failure);
  const bool may_resume = code == CURLE_OK || (failure.transient && object_->settings.retries > 0);
  // With no length it may be live, and another request would give other bytes.
  if (!may_resume || !object_->size()) return give_up(failure);
  // It was cut short, or the server gives only so much at a time.
  failures_ = other_versions_ = 0;
  return start_over();
}

Transfer::Next Transfer::after_other_version() {
  const Versions& versions = *object_->versions;
  // S3's tags are of the bytes, and are alike on all its servers.
  if (object_->settings.s3 || versions.sample_size() == 0 ||
      ++other_versions_ > kMostOtherVersions) {
    return give_up(changed());
  }
  const Version version = request_->version();
  if (versions.match(version) == Versions::Match::Unknown) sampling_ = version;
  return start_over();
}

Transfer::Next Transfer::after_sample(CURLcode code) {
  Versions& versions = *object_->versions;
  if (!versions.fits_sample(versions.sample_offset(), side_body_)) return give_up(changed());
  if (side_body_.empty() || (std::ssize(side_body_) < versions.sample_size() && code != CURLE_OK)) {
    return retry({"it ended before its last byte came; try again", EIO, true});
  }
  versions.note_same_sample(request_->version());
  // Another server than the one in question may have answered.
  const bool settled = versions.match(*sampling_) != Versions::Match::Unknown;
  if (settled || ++other_versions_ > kMostOtherVersions) sampling_.reset();
  return start_over();
}

Transfer::Next Transfer::after_refusal() {
  const long status = request_->status();
  Settings& settings = object_->settings;
  if (status == 412 || (status == 416 && object_->versions)) return give_up(changed());
  if (status == 416) {  // it has no byte at that offset
    object_->versions.emplace(Version{0}, 0);
    object_->first_target = url_;
    return after_good_answer(CURLE_OK);
  }
  if (const std::string region = request_->header("x-amz-bucket-region");
      settings.s3 && !object_->versions && is_region(region) && region != settings.s3->region) {
    settings.s3->region = region;
    url_ = settings.url = settings.home = settings.s3->url();
    return ask_again();
  }
  if (const std::string location = request_->header("Location");
      status >= 300 && status < 400 && !location.empty()) {
    std::optional<Url> url = url_.resolve(location);
    if (!url) return give_up({"it redirects to what is not HTTP", EIO});
    url_ = std::move(*url);
    remembered_ = false;
    ++hops_;
    return ask_again();
  }
  if (request_->asks_for_digest() && (settings.home.has_login() || url_.has_login()) &&
      !std::exchange(object_->digest, true)) {
    return ask_again();
  }
  const Failure failure = request_->refusal(side_body_);
  if (failure.transient) return retry(failure);
  if (forget_target()) return start_over();
  if (!resolved_without_range_ || range_left_out_) return give_up(failure);
  object_->redirects.stop_remembering();
  return start_over();
}

Transfer::Next Transfer::ask_again() {
  if (++requests_ > kMostRedirects) return give_up({"its redirects do not end", ELOOP});
  return Clock::now();
}

Transfer::Next Transfer::start_over() {
  requests_ = 0;
  stop_resolving();
  return Clock::now();
}

Transfer::Next Transfer::retry(Failure failure) {
  const std::chrono::seconds asked = request_->retry_after();
  if (!failure.transient || ++failures_ > object_->settings.retries || asked > kLongestRetryAfter) {
    return give_up(std::move(failure));
  }
  // Those that were told the same time must not all come back at once.
  return *start_over() + asked + backoff(failures_);
}

Transfer::Next Transfer::give_up(Failure failure) {
  retire(std::move(failure));
  return std::nullopt;
}

bool Transfer::forget_target() {
  if (!remembered_ || url_ == object_->settings.url) return false;
  object_->redirects.forget(url_);
  return true;
}

void Transfer::stop_resolving() {
  if (object_->redirects.resolver.lock().get() == this) object_->redirects.resolver.reset();
}

void Transfer::retire(std::optional<Failure> failure) {
  request_.reset();
  stop_resolving();
  failures_ = other_versions_ = requests_ = 0;
  sampling_.reset();
  const std::scoped_lock lock(inbox.mutex);
  inbox.state = Inbox::State::Idle;
  inbox.failure = std::move(failure);
  inbox.changed.notify_all();
}

}  // namespace surereel::detail::http
