#include "loader/kept_pictures.h"

#include <algorithm>
#include <set>

namespace surereel::detail::loader {
namespace {

/// Covers the structs, the references and the table's entry that go with a picture or a file.
constexpr std::int64_t kBookkeepingBytes = 1024;

bool reserve(std::atomic<std::int64_t>& room, std::int64_t bytes) {
  std::int64_t left = room;
  while (left >= bytes && !room.compare_exchange_weak(left, left - bytes)) {
  }
  return left >= bytes;
}

av::FramePtr copy_of(const AVFrame& picture) {
  av::FramePtr copy = av::make_frame();
  copy->format = picture.format;
  copy->width = picture.width;
  copy->height = picture.height;
  const bool copied = av_frame_get_buffer(copy.get(), 0) >= 0 &&
                      av_frame_copy(copy.get(), &picture) >= 0 &&
                      av_frame_copy_props(copy.get(), &picture) >= 0;
  return copied ? std::move(copy) : nullptr;
}

std::int64_t bytes_held_by(const AVFrame& picture) {
  std::size_t bytes = kBookkeepingBytes;
  for (const AVBufferRef* buffer : picture.buf) bytes += buffer != nullptr ? buffer->size : 0;
  for (const AVFrameSideData* side : std::span(picture.side_data, picture.nb_side_data)) {
    bytes += side->size + kBookkeepingBytes / 4;
  }
  return static_cast<std::int64_t>(bytes);
}

}  // namespace

const Outcome* KeptVideo::find(FrameNumber frame) const {
  const std::scoped_lock lock(mutex_);
  const auto found = pictures_.find(frame);
  return found != pictures_.end() ? &found->second : nullptr;
}

std::vector<Outcome> KeptVideo::meet(std::span<const Request> requests, const Fetch& fetch,
                                     Call& call) {
  std::vector<Outcome> outcomes(requests.size());
  std::vector<Request> unmet;
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < requests.size(); ++place, call.check()) {
    const Request& request = requests[place];
    if (const Outcome* kept = find(request.frame)) {
      request.recipe->apply(*kept->picture, request.slot, call);
      ++call.counters().frames_delivered;
      outcomes[place].fate = kept->fate;
    } else {
      unmet.push_back(request);
      places.push_back(place);
    }
  }
  if (unmet.empty()) return outcomes;
  // A request with no recipe brings the picture itself.
  std::set<FrameNumber> to_keep;
  for (const std::size_t place : places) {
    if (std::ssize(to_keep) >= *room_ / largest_) break;
    if (to_keep.insert(requests[place].frame).second) {
      unmet.emplace_back(requests[place]).recipe = nullptr;
    }
  }
  const std::vector<Outcome> fetched = fetch(unmet);
  for (std::size_t at = 0; at < unmet.size(); ++at) {
    if (at < places.size()) outcomes[places[at]].fate = fetched[at].fate;
    if (fetched[at].picture) add(unmet[at].frame, fetched[at]);
  }
  return outcomes;
}

void KeptVideo::add(FrameNumber frame, const Outcome& outcome) {
  av::FramePtr copy = copy_of(*outcome.picture);
  if (!copy) return;
  const std::int64_t bytes = bytes_held_by(*copy);
  const std::scoped_lock lock(mutex_);
  largest_ = std::max<std::int64_t>(largest_, bytes);
  if (pictures_.contains(frame) || !reserve(*room_, bytes)) return;
  bytes_ += bytes;
  pictures_[frame] = {.fate = outcome.fate, .picture = std::move(copy)};
}

std::shared_ptr<KeptVideo> KeptVideos::find(const Key& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = videos_.find(key.file);
  if (found == videos_.end()) return nullptr;
  if (found->second.first == key.version) return found->second.second;
  videos_.erase(found);
  return nullptr;
}

std::shared_ptr<KeptVideo> KeptVideos::add(const Key& key, const StreamIndex& index, Call& call) {
  const Size size = index.video().first_format.size;
  const std::int64_t pixels = std::max<std::int64_t>(std::int64_t{size.height} * size.width, 1);
  if (*room_ < 2 * (pixels + kBookkeepingBytes)) return nullptr;
  std::string saved = index.save(call);
  saved.shrink_to_fit();
  const std::int64_t bytes = kBookkeepingBytes + std::ssize(saved) + std::ssize(key.file);
  if (!reserve(*room_, bytes)) return nullptr;
  auto video = std::make_shared<KeptVideo>(std::move(saved), room_, bytes, pixels);
  const std::scoped_lock lock(mutex_);
  videos_[key.file] = {key.version, video};
  return video;
}

}  // namespace surereel::detail::loader
