#include "av/mp4_layout.h"

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <utility>

#include "av/mp4_file.h"
#include "base/limits.h"
#include "io/read_ahead.h"

namespace surereel::av {
namespace {

using detail::ByteExtent;
using detail::ByteStore;
using detail::Call;
using detail::kFirstReadAhead;
using Tracks = std::set<std::uint64_t>;

/// How far from either end fragments are looked for.
constexpr std::int64_t kFurthestFragment = std::int64_t{32} << 20;
/// The box's type, and then the header of the one that always comes first in it.
constexpr std::string_view kFragmentMark("moof\0\0\0\x10mfhd", 12);

std::string text_at(ByteStore& bytes, ByteExtent extent, Call& call) {
  std::string text(extent.size(), '\0');
  text.resize(bytes.read_fully(extent.begin, std::as_writable_bytes(std::span(text)), call));
  return text;
}

bool starts_as_mp4(ByteStore& bytes, Call& call) {
  const std::string header = text_at(bytes, {0, 8}, call);
  return std::ranges::any_of(std::array{"ftyp", "moov", "mdat", "wide", "free"},
                             [&](const char* type) { return header.ends_with(type); });
}

/// A track counts only where the fragment states its time, and so needs none before it.
void cross_off(Tracks& tracks, BoxWalk fragment) {
  for (BoxWalk part = fragment.box("traf"); part.left() > 0;) {
    const std::uint64_t track = BoxWalk(part).box("tfhd").number(8) & UINT32_MAX;
    if (part.box("tfdt").left() > 0) tracks.erase(track);
    part = fragment.box("traf");
  }
}

/// The start of a fragment before which every track has begun, or 0.
std::int64_t end_of_first_fragments(BoxWalk file, Tracks unseen) {
  const std::int64_t start = file.extent().begin;
  while (file.left() > 0 && file.extent().begin - start < kFurthestFragment) {
    const BoxWalk fragment = file.box("moof");
    if (fragment.left() == 0) break;
    cross_off(unseen, fragment);
    const std::int64_t end = file.box("mdat").extent().end;
    if (unseen.empty() && end - start >= kFirstReadAhead) return end;
  }
  return 0;
}

/// The start of a fragment after which every track has one, or 0. It is not before `limit`.
std::int64_t start_of_last_fragments(ByteStore& bytes, std::int64_t limit, const Tracks& tracks,
                                     Call& call) {
  const std::int64_t size = *bytes.size();
  std::vector<detail::ByteHold> held;
  for (std::int64_t reach = kFirstReadAhead; reach <= kFurthestFragment; reach *= 2) {
    const ByteExtent tail{size - reach, size};
    if (tail.begin < limit) break;
    held.push_back(bytes.hold(tail, call));
    const std::size_t mark = text_at(bytes, tail, call).find(kFragmentMark, 4);
    if (mark == std::string::npos) continue;
    const std::int64_t start = tail.begin + static_cast<std::int64_t>(mark) - 4;
    Tracks unseen = tracks;
    BoxWalk rest = boxes_of(bytes, call, start);
    for (BoxWalk fragment = rest.box("moof"); fragment.left() > 0; fragment = rest.box("moof")) {
      cross_off(unseen, fragment);
    }
    if (unseen.empty()) return start;
  }
  return 0;
}

/// Makes stretches of an MP4 look like boxes of padding. They are in order, and none is shorter
/// than a box's header.
class GappedStore final : public ByteStore {
 public:
  GappedStore(detail::StorePtr whole, std::vector<ByteExtent> gaps)
      : whole_(std::move(whole)), gaps_(std::move(gaps)) {}

  std::size_t read(std::int64_t offset, std::span<std::byte> into, Call& call) override {
    const auto gap = std::ranges::upper_bound(gaps_, offset, {}, &ByteExtent::end);
    if (gap == gaps_.end()) return whole_->read(offset, into, call);
    const std::int64_t stop = offset < gap->begin ? gap->begin : gap->end;
    into = into.first(std::min(std::ssize(into), stop - offset));
    if (offset < gap->begin) return whole_->read(offset, into, call);
    std::ranges::fill(into, std::byte{});
    const std::string header = padding_header(gap->size());
    header.copy(reinterpret_cast<char*>(into.data()), into.size(),
                std::min(offset - gap->begin, std::ssize(header)));
    return into.size();
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return whole_->size(); }
  void check_unchanged(Call& call) const override { whole_->check_unchanged(call); }

 private:
  static std::string padding_header(std::int64_t size) {
    const auto field = [](std::int64_t value, int bits) {
      std::string bytes;
      while (bits > 0) bytes += static_cast<char>(value >> (bits -= 8));
      return bytes;
    };
    return size <= UINT32_MAX ? field(size, 32) + "free" : field(1, 32) + "free" + field(size, 64);
  }

  detail::StorePtr whole_;
  std::vector<ByteExtent> gaps_;
};

std::string handler_of(BoxWalk track) {
  constexpr int kVersionAndComponent = 8;
  return track.box("mdia").box("hdlr").skip(kVersionAndComponent).text(4);
}

bool has_samples(BoxWalk track) {
  return track.box("mdia").box("minf").box("stbl").box("stts").skip(4).number(4) > 0;
}

}  // namespace

ByteExtent find_moov(ByteStore& bytes, Call& call) {
  return boxes_of(bytes, call).box("moov").extent();
}

std::vector<detail::ByteHold> hold_headers(ByteStore& bytes, Call& call) {
  constexpr std::int64_t kUsualMoov = std::int64_t{2} << 20;
  const detail::ByteHold head = bytes.hold({0, kFirstReadAhead}, call);
  if (!starts_as_mp4(bytes, call)) return {head};
  // What little follows a leading mdat is the moov, and asking for all of it spares a round trip.
  BoxWalk file = boxes_of(bytes, call);
  const bool moov_leads = BoxWalk(file).box("moov", kFirstReadAhead).left() > 0;
  detail::ByteHold tail;
  if (!moov_leads && file.box("mdat", kFirstReadAhead).left() > 0 && file.left() <= kUsualMoov) {
    tail = bytes.hold(file.extent(), call);
  }
  // It may claim any length. A real one this long is for days of video.
  constexpr std::int64_t kLongestHeld = std::int64_t{64} << 20;
  ByteExtent moov = find_moov(bytes, call);
  moov.end = moov.begin + std::min(moov.size(), kLongestHeld);
  return {head, bytes.hold(moov, call)};
}

bool is_fragmented(ByteStore& bytes, Call& call) {
  return starts_as_mp4(bytes, call) && boxes_of(bytes, call).box("moov").box("mvex").left() > 0;
}

std::optional<std::int64_t> find_cut_fragment(ByteStore& bytes, std::int64_t from, Call& call) {
  // A fragment's header is seldom over a few kilobytes.
  constexpr std::int64_t kLongestHeader = 1 << 20;
  const std::int64_t size = bytes.size().value_or(0);
  const ByteExtent tail{std::max({from, size - kLongestHeader, std::int64_t{0}}), size};
  if (tail.size() <= 0 || !is_fragmented(bytes, call)) return std::nullopt;
  const std::size_t mark = text_at(bytes, tail, call).rfind(kFragmentMark);
  if (mark == std::string::npos) return std::nullopt;
  const std::int64_t start = tail.begin + static_cast<std::int64_t>(mark) - 4;
  if (start <= 0 || !boxes_of(bytes, call, start).box("mdat").type().empty()) return std::nullopt;
  return start;
}

Abridged without_middle_fragments(const detail::StorePtr& bytes, Call& call) {
  if (!is_fragmented(*bytes, call)) return {bytes};
  const std::int64_t size = *bytes->size();
  BoxWalk file = boxes_of(*bytes, call);
  BoxWalk defaults = file.box("moov").box("mvex");
  Tracks tracks;
  for (BoxWalk track = defaults.box("trex"); track.left() > 0; track = defaults.box("trex")) {
    tracks.insert(track.number(8) & UINT32_MAX);
  }
  const std::int64_t begin = end_of_first_fragments(file, tracks);
  const std::int64_t end =
      begin > 0 ? start_of_last_fragments(*bytes, begin + kFirstReadAhead, tracks, call) : 0;
  if (end == 0) return {bytes};
  return {std::make_shared<GappedStore>(bytes, std::vector{ByteExtent{begin, end}}),
          1 - static_cast<double>(end - begin) / static_cast<double>(size)};
}

detail::StorePtr without_other_tracks(const detail::StorePtr& bytes, std::string_view type,
                                      Call& call) {
  if (!starts_as_mp4(*bytes, call)) return bytes;
  const bool for_sound = type == "audio";
  std::vector<ByteExtent> gaps;
  int tracks = 0;
  bool has_wanted = false;
  for (BoxWalk movie = boxes_of(*bytes, call).box("moov"); movie.left() > 0;) {
    BoxWalk box = movie.next();
    if (box.type() == "mvex") return bytes;
    if (box.type() != "trak") continue;
    if (std::cmp_greater(++tracks, detail::kMostStreams)) return bytes;
    const std::string handler = handler_of(box);
    if (handler == (for_sound ? "soun" : "vide")) {
      has_wanted = true;
      // A video stream's number is stored with its index, so all before it must stay.
      if (!for_sound) gaps.clear();
    }
    // An empty track changes how FFmpeg reads the edits of the others (`mov_read_trak`).
    if (handler == (for_sound ? "vide" : "soun") && has_samples(box)) {
      gaps.push_back(box.whole());
    } else if (const BoxWalk references = box.box("tref"); for_sound && references.left() > 0) {
      // FFmpeg would complain of a missing track of chapter pictures.
      gaps.push_back(references.whole());
    }
  }
  if (!has_wanted || gaps.empty()) return bytes;
  return std::make_shared<GappedStore>(bytes, std::move(gaps));
}

}  // namespace surereel::av
