#pragma once

#include <chrono>
#include <memory>

#include "base/byte_extent.h"
#include "base/per_process.h"
#include "io/http/answer.h"
#include "io/http/inbox.h"

namespace surereel::detail::http {

using Clock = std::chrono::steady_clock;

/// Gets one range of an object, through as many redirects and retries as that takes. If the object
/// is read forward, it gets all. Apart from its inbox, it belongs to the network's thread.
class Transfer : public std::enable_shared_from_this<Transfer> {
 public:
  Transfer(std::shared_ptr<Object> object, ByteExtent extent);

  /// Chooses the URL to ask next, and returns its origin.
  [[nodiscard]] std::string aim();
  /// Whether another transfer is finding out where the object's redirects lead.
  [[nodiscard]] bool awaits_scout() const;
  [[nodiscard]] CURL* start();
  /// Takes the request's result, and returns when to ask again, if at all.
  [[nodiscard]] std::optional<Clock::time_point> finish(CURLcode code);
  /// Ends its turn. With bytes still missing, a reader may ask for it again.
  void retire(std::optional<Failure> failure = {});
  /// Goes on with a download whose reader has caught up.
  void resume();

  [[nodiscard]] CURL* handle() const { return request_ ? request_->handle() : nullptr; }
  [[nodiscard]] std::int64_t size() const { return end_ - begin_; }
  [[nodiscard]] bool is_download() const { return object_->version && forward_only(); }
  [[nodiscard]] bool inherited() const { return generation_.inherited(); }

  Inbox inbox;
  /// Whether the network has it, and whether it is waiting there for a connection.
  bool admitted = false;
  bool queued = false;

 private:
  using Next = std::optional<Clock::time_point>;

  [[nodiscard]] bool forward_only() const { return object_->settings.forward_only; }
  [[nodiscard]] bool complete() const;
  void take_head();
  std::size_t take_body(std::string_view data);
  [[nodiscard]] Next after_good_answer(CURLcode code);
  [[nodiscard]] Next after_refusal();
  [[nodiscard]] Next follow(std::string url);
  [[nodiscard]] Next retry(Failure failure);
  [[nodiscard]] Next give_up(Failure failure);
  /// Whether it was sent to a remembered target, which is now forgotten.
  bool forget_target();
  void stop_scouting();

  ForkGeneration generation_;
  std::shared_ptr<Object> object_;
  std::int64_t begin_;
  std::int64_t end_;
  /// The first byte that has not come.
  std::int64_t next_;
  /// Since the last byte came.
  int failures_ = 0;
  int redirects_ = 0;
  std::string url_;
  bool remembered_ = false;

  /// These are about the present request.
  std::optional<Worth> worth_;
  std::int64_t asked_from_ = 0;
  bool paused_ = false;
  std::string complaint_;
  std::optional<Request> request_;
};

}  // namespace surereel::detail::http
