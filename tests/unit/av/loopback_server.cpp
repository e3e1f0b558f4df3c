#include "av/loopback_server.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace surereel::av::test {
namespace {

/// False if the server stops first.
bool wait_for(int socket, short event, const std::stop_token& stopping) {
  pollfd wanted{socket, event, 0};
  while (!stopping.stop_requested()) {
    if (poll(&wanted, 1, 5) > 0) return true;
  }
  return false;
}

}  // namespace

Exchange::Exchange(detail::Descriptor connection, std::stop_token stopping)
    : connection_(std::move(connection)), stopping_(std::move(stopping)) {
  std::array<char, 4096> buffer{};
  while (!request_.ends_with("\r\n\r\n") && wait_for(*connection_, POLLIN, stopping_)) {
    const ssize_t count = recv(*connection_, buffer.data(), buffer.size(), 0);
    if (count <= 0) break;
    request_.append(buffer.data(), count);
  }
}

std::string Exchange::path() const {
  const std::size_t start = request_.find(' ') + 1;
  return request_.substr(start, request_.find(' ', start) - start);
}

void Exchange::send(std::string_view bytes) const {
  while (!bytes.empty() && wait_for(*connection_, POLLOUT, stopping_)) {
    const ssize_t count =
        ::send(*connection_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count < 0) return;
    bytes.remove_prefix(count);
  }
}

void Exchange::send_head(std::string_view status, const std::string& headers) const {
  send(fmt::format("HTTP/1.1 {}\r\n{}\r\n", status, headers));
}

std::string_view Exchange::send_range_head(std::string_view file) const {
  std::size_t first = 0;
  std::size_t last = file.size() - 1;
  if (const std::size_t header = request_.find("Range: bytes="); header != std::string::npos) {
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the last may be left out
    std::sscanf(&request_[header], "Range: bytes=%zu-%zu", &first, &last);
  }
  const std::string_view body = file.substr(first, last + 1 - first);
  send_head("206 Partial Content",
            fmt::format("Content-Range: bytes {}-{}/{}\r\nContent-Length: {}\r\n"
                        "Connection: close\r\n",
                        first, first + body.size() - 1, file.size(), body.size()));
  return body;
}

void Exchange::serve_whole(std::string_view file, const std::string& headers) const {
  send_head("200 OK",
            fmt::format("Content-Length: {}\r\nConnection: close\r\n{}", file.size(), headers));
  send(file);
}

void Exchange::stall() const { wait_for(-1, 0, stopping_); }

LoopbackPort::LoopbackPort()
    : socket(detail::own_descriptor(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket")) {
  unsetenv("http_proxy");  // or even loopback requests would go there
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(*socket, generic, size) != 0 || getsockname(*socket, generic, &size) != 0) {
    detail::throw_system_error("socket", errno);
  }
  url = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
}

LoopbackServer::LoopbackServer(std::function<void(const Exchange&)> answer) {
  const LoopbackPort port;
  root_ = port.url;
  listen(*port.socket, SOMAXCONN);
  acceptor_ = std::jthread([this, port, answer = std::move(answer)](std::stop_token stopping) {
    std::vector<std::jthread> handlers;
    while (wait_for(*port.socket, POLLIN, stopping)) {
      auto connection =
          detail::own_descriptor(accept4(*port.socket, nullptr, nullptr, SOCK_CLOEXEC), "socket");
      ++requests_;
      handlers.emplace_back([&, connection = std::move(connection)]() mutable {
        answer(Exchange(std::move(connection), stopping));
      });
    }
  });
}

}  // namespace surereel::av::test
