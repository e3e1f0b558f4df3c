#include "io/http/network.h"

#include <pthread.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "base/once.h"

namespace surereel::detail::http {
namespace {

using namespace std::chrono_literals;

constexpr long kMostIdleConnections = 64;
/// A caller often asks again at once, and would otherwise start a thread each time.
constexpr auto kLinger = 10ms;
/// A reader that gives up after this much silence may have been waiting on a dead connection.
constexpr auto kSuspiciousSilence = 100ms;

}  // namespace

Network::Network() : multi_(or_bad_alloc(curl_multi_init())) {
  curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, kMostIdleConnections);
}

int Network::set_up_process() {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  pthread_atfork([] { process_wide<Network>().working_.lock(); },
                 [] { process_wide<Network>().working_.unlock(); }, nullptr);
  // It runs before the TLS library's own handler, which frees what the thread may be using.
  return std::atexit([] {
    auto& network = process_wide<Network>();
    network.exiting_ = true;
    const std::scoped_lock last_turn(network.working_);
  });
}

Network& Network::of_this_process() {
  once<set_up_process>();
  return process_wide<Network>();
}

bool Network::notify(TransferPtr transfer) {
  const std::scoped_lock lock(news_mutex_);
  if (!running_) {
    try {
      std::thread([this] { run(); }).detach();
    } catch (const std::system_error&) {
      return false;
    }
    running_ = true;
  }
  news_.push_back(std::move(transfer));
  if (news_.size() == 1) curl_multi_wakeup(multi_.get());
  return true;
}

void Network::refund(Transfer& transfer) {
  const std::int64_t charge = transfer.inbox.charge.exchange(0);
  if (bytes_ahead_.fetch_sub(charge) >= kMostBytesAhead) curl_multi_wakeup(multi_.get());
}

void Network::run() {
  pthread_setname_np(pthread_self(), "surereel-http");
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
  for (bool idle = false;;) {
    Clock::duration wait = 0s;
    {
      const std::scoped_lock lock(working_);
      if (exiting_) return;
      try {
        if (!take_news(idle)) return;
        for (auto& [origin, host] : hosts_) schedule(origin, host);
        int transfers = 0;
        curl_multi_perform(multi_.get(), &transfers);
        if (!collect_finished() && !end_silent_requests()) wait = 1s;
      } catch (const std::exception&) {
        drop_all({"there is no memory left for its bytes", ENOMEM});
      }
      std::erase_if(hosts_, [](const auto& entry) { return entry.second.is_idle(); });
      idle = hosts_.empty() && delayed_.empty();
      if (idle) wait = kLinger;
      if (!delayed_.empty()) wait = std::min(wait, delayed_.begin()->first - Clock::now());
    }
    const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(wait).count();
    if (milliseconds > 0) curl_multi_poll(multi_.get(), nullptr, 0, milliseconds, nullptr);
  }
}

bool Network::take_news(bool idle) {
  std::vector<TransferPtr> news;
  {
    const std::scoped_lock lock(news_mutex_);
    if (idle && news_.empty()) return running_ = false;
    news.swap(news_);
  }
  for (const TransferPtr& transfer : news) {
    const bool awaited = transfer->inbox.awaited;
    if (transfer->admitted ? transfer->queued && awaited : transfer->inbox.is_asked()) {
      enqueue(transfer, awaited);
    }
  }
  const Clock::time_point now = Clock::now();
  for (auto entry = delayed_.begin(); entry != delayed_.end();) {
    if (entry->first > now && entry->second->inbox.wanted) {
      ++entry;
      continue;
    }
    const Inbox& inbox = entry->second->inbox;
    enqueue(entry->second, inbox.awaited || inbox.charge > 0);
    entry = delayed_.erase(entry);
  }
  return true;
}

void Network::enqueue(const TransferPtr& transfer, bool urgent) {
  transfer->admitted = transfer->queued = true;
  Host& host = hosts_[transfer->aim()];
  (urgent ? host.urgent : host.ahead).push_back(transfer);
}

void Network::schedule(const std::string& origin, Host& host) {
  int connections = 0;
  std::erase_if(host.running, [&](const TransferPtr& transfer) {
    if (!transfer->inbox.wanted) {
      if (transfer->inbox.awaited && transfer->silence() > kSuspiciousSilence) {
        silent_at_[origin] = Clock::now();
      }
      return drop(*transfer), true;
    }
    transfer->resume();
    // A download keeps its connection for as long as its reader lives, and must block no other.
    if (!transfer->is_download()) ++connections;
    return false;
  });
  while (!host.urgent.empty() || !host.ahead.empty()) {
    auto& queue = host.urgent.empty() ? host.ahead : host.urgent;
    const TransferPtr transfer = queue.front();
    // One that became urgent is in both queues.
    if (transfer->queued && transfer->inbox.wanted) {
      if (connections >= kMostConnectionsToAHost) break;
      if (host.urgent.empty() && bytes_ahead_ >= kMostBytesAhead) break;
      transfer->queued = false;
      if (transfer->aim() == origin && !transfer->awaits_resolver()) {
        start(transfer, origin, host);
        ++connections;
      } else {
        delayed_.emplace(Clock::now() + 5ms, transfer);
      }
    } else if (transfer->queued) {
      drop(*transfer);
    }
    queue.pop_front();
  }
}

Reuse Network::reuse_for(const std::string& origin, const Host& host) const {
  const auto silence = silent_at_.find(origin);
  if (silence == silent_at_.end()) return {};
  // libcurl looks at a connection's age only while it is idle.
  return {.age_limit = Clock::now() - silence->second,
          .unshared = std::ranges::any_of(host.running, [&](const TransferPtr& transfer) {
            return transfer->asked_at() < silence->second;
          })};
}

void Network::start(const TransferPtr& transfer, const std::string& origin, Host& host) {
  const Reuse reuse = reuse_for(origin, host);
  host.running.push_back(transfer);
  if (curl_multi_add_handle(multi_.get(), transfer->start(reuse)) != CURLM_OK) {
    throw std::bad_alloc();
  }
  Inbox& inbox = transfer->inbox;
  bytes_ahead_ += transfer->size() - inbox.charge.exchange(transfer->size());
  if (inbox.awaited || !inbox.wanted) refund(*transfer);
}

bool Network::collect_finished() {
  bool any = false;
  int left = 0;
  while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &left)) {
    const CURL* handle = message->easy_handle;
    const CURLcode code = message->data.result;
    for (auto& [origin, host] : hosts_) {
      const auto place = std::ranges::find(host.running, handle, &Transfer::handle);
      if (place == host.running.end()) continue;
      finish(**place, code);
      host.running.erase(place);
      any = true;
    }
  }
  return any;
}

bool Network::end_silent_requests() {
  bool any = false;
  for (auto& [origin, host] : hosts_) {
    const auto silent = std::ranges::find_if(host.running, &Transfer::is_silent_too_long);
    if (silent == host.running.end()) continue;
    silent_at_[origin] = Clock::now();
    finish(**silent, CURLE_OPERATION_TIMEDOUT);
    host.running.erase(silent);
    any = true;
  }
  return any;
}

void Network::finish(Transfer& transfer, CURLcode code) {
  curl_multi_remove_handle(multi_.get(), transfer.handle());
  const std::optional<Clock::time_point> again = transfer.finish(code);
  if (again) delayed_.emplace(*again, transfer.shared_from_this());
  transfer.admitted = again.has_value();
}

void Network::drop(Transfer& transfer, std::optional<Failure> failure) {
  if (transfer.handle() != nullptr) curl_multi_remove_handle(multi_.get(), transfer.handle());
  transfer.admitted = transfer.queued = false;
  transfer.retire(std::move(failure));
}

void Network::drop_all(const Failure& failure) {
  const auto drop_each = [&](const auto& transfers) {
    for (const TransferPtr& transfer : transfers) {
      if (transfer->admitted) drop(*transfer, failure);
    }
  };
  for (const auto& [origin, host] : std::exchange(hosts_, {})) {
    drop_each(host.urgent);
    drop_each(host.ahead);
    drop_each(host.running);
  }
  for (const auto& [time, transfer] : std::exchange(delayed_, {})) drop(*transfer, failure);
}

}  // namespace surereel::detail::http
