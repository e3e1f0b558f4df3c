#pragma once

#include <chrono>
#include <memory>

#include "base/byte_extent.h"
#include "base/per_process.h"
#include "io/http/inbox.h"

namespace surereel::detail::http {

/// Gets one range of an object, through as many redirects and retries as that takes. If the object
/// is read forward, it gets all. Apart from its inbox, it belongs to the network's thread.
class Transfer : public std::enable_shared_from_this<Transfer> {
 public:
  Transfer(std::shared_ptr<Object> object, ByteExtent extent);

  /// Chooses the URL to ask next, and returns its origin.
  [[nodiscard]] std::string aim();
  /// Whether another transfer is finding out where the object's redirects lead.
  [[nodiscard]] bool awaits_resolver() const;
  [[nodiscard]] CURL* start(Reuse reuse);
  /// Takes the request's result, and returns when to ask again, if at all.
  [[nodiscard]] std::optional<Clock::time_point> finish(CURLcode code);
  /// Ends its turn. With bytes still missing, a reader may ask for it again.
  void retire(std::optional<Failure> failure = {});
  /// Goes on with a download whose reader has caught up.
  void resume();

  [[nodiscard]] CURL* handle() const { return request_ ? request_->handle() : nullptr; }
  [[nodiscard]] std::int64_t size() const { return end_ - begin_; }
  [[nodiscard]] bool is_download() const { return object_->versions && forward_only(); }
  [[nodiscard]] bool inherited() const { return generation_.inherited(); }
  [[nodiscard]] Clock::time_point asked_at() const { return asked_at_; }
  /// How long its request has been waiting for the server.
  [[nodiscard]] Clock::duration silence() const;
  [[nodiscard]] bool is_silent_too_long() const;

  Inbox inbox;
  /// Whether the network has it, and whether it is waiting there for a connection.
  bool admitted = false;
  bool queued = false;

 private:
  using Next = std::optional<Clock::time_point>;

  /// What the head of an answer says of its body.
  enum class Verdict : std::uint8_t {
    /// It has not come, or is no 200 or 206.
    None,
    /// The object's bytes.
    Good,
    /// The object's first bytes, to compare: see versions.h.
    Sample,
    /// It must be asked for in another way, which it now will be.
    AskAgain,
    OtherVersion,
    Changed,
    WrongRange,
  };

  [[nodiscard]] bool forward_only() const { return object_->settings.forward_only; }
  [[nodiscard]] bool complete() const;
  [[nodiscard]] std::string range() const;

  // In answers.cpp: what to make of an answer as it comes.
  void take_head();
  [[nodiscard]] Verdict judge_first_answer();
  [[nodiscard]] Verdict judge_later_answer();
  std::size_t take_body(std::string_view data);

  [[nodiscard]] Next after_good_answer(CURLcode code);
  [[nodiscard]] Next after_other_version();
  [[nodiscard]] Next after_sample(CURLcode code);
  [[nodiscard]] Next after_refusal();
  /// Asks the same URL, or the one that has just been put in its place.
  [[nodiscard]] Next ask_again();
  /// Starts from the remembered target, or failing that from the object's own URL.
  [[nodiscard]] Next start_over();
  [[nodiscard]] Next retry(Failure failure);
  [[nodiscard]] Next give_up(Failure failure);
  /// Whether it was sent to a remembered target, which is now forgotten.
  bool forget_target();
  void stop_resolving();

  ForkGeneration generation_;
  std::shared_ptr<Object> object_;
  std::int64_t begin_;
  std::int64_t end_;
  /// The first byte that has not come.
  std::int64_t next_;
  /// Since the last byte came.
  int failures_ = 0;
  int other_versions_ = 0;
  /// The version whose first bytes it is asking for, in place of its own range.
  std::optional<Version> sampling_;

  // These are about the way from the object's URL to its bytes.
  Url url_;
  bool remembered_ = false;
  int requests_ = 0;
  int hops_ = 0;
  bool resolved_without_range_ = false;

  // These are about the present request.
  Verdict verdict_ = Verdict::None;
  bool range_left_out_ = false;
  std::int64_t asked_from_ = 0;
  /// What is still to be passed over, of an answer that started before `next_`.
  std::int64_t skip_ = 0;
  Clock::time_point asked_at_;
  Clock::time_point heard_at_;
  bool paused_ = false;
  /// A sample, or the server's account of an error.
  std::string side_body_;
  std::optional<Request> request_;
};

}  // namespace surereel::detail::http
