#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "io/http/transfer.h"

namespace surereel::detail::http {

inline constexpr int kMostConnectionsToAHost = 16;
/// Transfers that nobody is waiting for start only while less than this is on its way or unread.
inline constexpr std::int64_t kMostBytesAhead = std::int64_t{128} << 20;

/// A process's connections, which all of its files share, and the thread that runs transfers over
/// them. The thread lives only while there are some. A forked child makes a network of its own.
class Network {
 public:
  using TransferPtr = std::shared_ptr<Transfer>;

  Network();
  [[nodiscard]] static Network& of_this_process();

  /// Tells it that a transfer is asked for, or that its inbox has news. False if no thread can be
  /// started.
  bool notify(TransferPtr transfer);
  /// A transfer's bytes are being read or are not wanted, so they are no longer ahead.
  void refund(Transfer& transfer);

 private:
  struct Host {
    /// Those that someone is waiting for go first.
    std::deque<TransferPtr> urgent;
    std::deque<TransferPtr> ahead;
    std::list<TransferPtr> running;

    [[nodiscard]] bool is_idle() const {
      return urgent.empty() && ahead.empty() && running.empty();
    }
  };

  static int set_up_process();
  void run();
  /// False if it was idle and there is none, so that the thread ends.
  bool take_news(bool idle);
  void enqueue(const TransferPtr& transfer, bool urgent);
  void schedule(const std::string& origin, Host& host);
  void start(const TransferPtr& transfer, const std::string& origin, Host& host);
  [[nodiscard]] Reuse reuse_for(const std::string& origin, const Host& host) const;
  /// These two return whether any request has ended.
  bool collect_finished();
  bool end_silent_requests();
  void finish(Transfer& transfer, CURLcode code);
  void drop(Transfer& transfer, std::optional<Failure> failure = {});
  void drop_all(const Failure& failure);

  std::mutex news_mutex_;
  std::vector<TransferPtr> news_;
  bool running_ = false;
  std::atomic<bool> exiting_ = false;
  std::atomic<std::int64_t> bytes_ahead_ = 0;

  /// Held while the thread is at work, so that no fork copies a lock of the TLS library's as held.
  std::mutex working_;
  MultiHandle multi_;
  std::map<std::string, Host> hosts_;
  std::multimap<Clock::time_point, TransferPtr> delayed_;
  /// When a request to each origin was last given up for its silence. libcurl cannot tell a dead
  /// HTTP/2 connection from a slow stream, and would use it for ever. Closing it would break the
  /// others' requests if it is alive. So later requests only keep off all that were open then.
  std::map<std::string, Clock::time_point> silent_at_;
};

}  // namespace surereel::detail::http
