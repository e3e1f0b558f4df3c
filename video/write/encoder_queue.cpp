#include "write/encoder_queue.h"

#include <system_error>

#include "write/muxer.h"

namespace surereel::detail {

EncoderQueue::EncoderQueue(AVCodecContext& encoder, std::size_t depth, std::string name)
    : encoder_(encoder), depth_(depth), name_(std::move(name)) {
  try {
    if (depth > 0) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  } catch (const std::system_error&) {
    // The process may have no more threads, as under a container's limit. The caller's stands in.
  }
}

bool EncoderQueue::offer(av::FramePtr& frame) {
  if (!thread_.joinable()) {
    encode_one(std::move(frame));
    return true;
  }
  std::unique_lock lock(mutex_);
  if (!changed_.wait_for(lock, Call::kWaitSlice, [this] { return frames_.size() < depth_; })) {
    return false;
  }
  frames_.push_back(std::move(frame));
  changed_.notify_all();
  return true;
}

av::PacketPtr EncoderQueue::take() {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  if (packets_.empty()) return nullptr;
  av::PacketPtr packet = std::move(packets_.front());
  packets_.pop_front();
  return packet;
}

bool EncoderQueue::await_end() {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, Call::kWaitSlice, [this] { return ended_; });
}

void EncoderQueue::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!ended_ && changed_.wait(lock, stop, [this] { return !frames_.empty(); }) &&
         !stop.stop_requested()) {
    av::FramePtr frame = std::move(frames_.front());
    frames_.pop_front();
    changed_.notify_all();
    lock.unlock();
    encode_one(std::move(frame));
    lock.lock();
  }
}

void EncoderQueue::encode_one(av::FramePtr frame) {
  std::exception_ptr failure;
  try {
    encode(encoder_, frame.get(), name_, [this](av::PacketPtr packet) {
      const std::scoped_lock lock(mutex_);
      packets_.push_back(std::move(packet));
    });
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  if (frame && !failure) return;
  const std::scoped_lock lock(mutex_);
  if (failure) failure_ = failure;
  ended_ = true;
  changed_.notify_all();
}

}  // namespace surereel::detail
