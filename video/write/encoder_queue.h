#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <string>
#include <thread>

#include "av/handles.h"

namespace surereel::detail {

/// Runs an encoder on a thread of its own, so that the caller can get on with the next pictures.
///
/// Frames go in and packets come out; the thread touches nothing else. So the file is written, and
/// its errors and Ctrl-C are met, on the caller's thread. No wait lasts more than
/// `Call::kWaitSlice`.
class EncoderQueue {
 public:
  /// The encoder must outlive it. With a depth of 0, `offer` does the encoding.
  EncoderQueue(AVCodecContext& encoder, std::size_t depth, std::string name);

  /// Takes the frame, or null for the end, unless there is still no room after a wait.
  [[nodiscard]] bool offer(av::FramePtr& frame);
  /// Null if none is ready. Once the encoder has failed, it throws that.
  [[nodiscard]] av::PacketPtr take();
  /// Waits for the last packet, and says whether it has come.
  [[nodiscard]] bool await_end();

 private:
  void run(const std::stop_token& stop);
  void encode_one(av::FramePtr frame);

  AVCodecContext& encoder_;
  const std::size_t depth_;
  const std::string name_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<av::FramePtr> frames_;
  std::deque<av::PacketPtr> packets_;
  std::exception_ptr failure_;
  bool ended_ = false;
  std::jthread thread_;
};

}  // namespace surereel::detail
