#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>

#include "os/descriptor.h"

namespace surereel::av::test {

/// One request, and the means to answer it well or badly. The connection closes after it.
class Exchange {
 public:
  Exchange(detail::Descriptor connection, std::stop_token stopping);

  [[nodiscard]] const std::string& request() const { return request_; }
  [[nodiscard]] std::string path() const;

  void send(std::string_view bytes) const;
  /// Each of `headers` ends with "\r\n".
  void send_head(std::string_view status, const std::string& headers = "") const;
  /// Sends the head of an answer to the range asked for, and returns what its body should be.
  [[nodiscard]] std::string_view send_range_head(std::string_view file) const;
  void serve_range(std::string_view file) const { send(send_range_head(file)); }
  void serve_whole(std::string_view file, const std::string& headers = "") const;
  /// Whether the server is stopping.
  [[nodiscard]] bool ended() const { return stopping_.stop_requested(); }
  /// Sends nothing more until the server stops.
  void stall() const;

 private:
  detail::Descriptor connection_;
  std::stop_token stopping_;
  std::string request_;
};

/// An HTTP server on a free port of 127.0.0.1, with a thread for each request.
class LoopbackServer {
 public:
  explicit LoopbackServer(std::function<void(const Exchange&)> answer);

  [[nodiscard]] std::string url(const std::string& path = "/video") const { return root_ + path; }
  [[nodiscard]] int requests() const { return requests_; }

 private:
  std::string root_;
  std::atomic<int> requests_ = 0;
  std::jthread acceptor_;
};

/// A socket on a free port of 127.0.0.1, which refuses connections until it listens.
struct LoopbackPort {
  LoopbackPort();

  detail::Descriptor socket;
  std::string url;
};

}  // namespace surereel::av::test
