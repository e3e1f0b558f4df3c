#include "surereel/audit.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "api/setup.h"
#include "audio/soundtrack.h"
#include "av/picture_notes.h"
#include "convert/pixel_format.h"
#include "convert/recipe.h"
#include "os/threads.h"
#include "surereel/error.h"
#include "tools/audit/findings.h"
#include "tools/copy/stamp.h"

namespace surereel {
namespace detail {
namespace {

/// Notes what is wrong or new in each picture.
class Watcher {
 public:
  void see(FrameNumber frame, const Picture& picture) {
    if (!picture.frame) return;
    if (std::ssize(fates_) <= frame) fates_.resize(frame + 1, Fate::Lost);
    fates_[frame] = picture.fate;
    const Size size{picture.frame->height, picture.frame->width};
    if (std::exchange(size_, size).value_or(size) != size) seen_.resized.push_back(frame);
    const char* const hdr = av::hdr_name(*picture.frame);
    if (std::exchange(hdr_, hdr) == nullptr && hdr != nullptr) {
      seen_.turned_hdr.push_back(frame);
      seen_.hdr = hdr;
    }
    const bool woven = av::notes_of(*picture.frame).woven;
    if (!std::exchange(woven_, woven) && woven) seen_.turned_interlaced.push_back(frame);
    try_converting(*picture.frame);
  }

  [[nodiscard]] bool saw_any() const { return !fates_.empty(); }

  /// A frame that was never seen is lost.
  [[nodiscard]] Sightings finish(FrameNumber frames) {
    fates_.resize(frames, Fate::Lost);
    for (FrameNumber frame = 0; frame < frames; ++frame) {
      if (fates_[frame] == Fate::Damaged) seen_.damaged.push_back(frame);
      if (fates_[frame] == Fate::Lost) seen_.lost.push_back(frame);
    }
    return std::move(seen_);
  }

 private:
  /// One pixel of each new kind of picture shows whether readers would refuse it.
  void try_converting(const AVFrame& picture) try {
    const std::pair kind(picture.format, planar_format(picture).colour);
    if (std::exchange(kind_, kind) == kind) return;
    std::array<std::byte, 3> pixel{};
    const av::PictureFormat format{
        .size = {picture.height, picture.width},
        .orientation = av::notes_of(picture).orientation.value_or(av::Orientation{})};
    Converter({.crop = Crop{0, 0, 1, 1}}, format).convert(picture, std::array{pixel.data()});
  } catch (const UnsupportedError& error) {
    seen_.refusal = error.what();
  }

  Sightings seen_;
  std::vector<Fate> fates_;
  std::optional<Size> size_;
  const char* hdr_ = nullptr;
  bool woven_ = false;
  std::optional<std::pair<int, Colour>> kind_;
};

void watch_pictures(const StreamIndex& index, DecoderSettings settings, const AuditOptions& how,
                    Watcher& watcher, Call& call) {
  const FrameTable& table = index.table();
  const ThreadLease threads(settings.threads);
  settings.threads = threads.count();
  const std::unique_ptr<av::Demuxer> demuxer = index.open_demuxer(av::Probing::IfNeeded, call);
  LinearDecode decode(*demuxer, index.video(), settings);
  FrameNumber last = kNoFrame;
  for (FrameNumber count = 0; const std::optional<TimedPicture> picture = decode.next(call);
       ++count) {
    // A picture that vanishes without a word must not move the rest.
    const std::int64_t packet = picture->ticket.number;
    const FrameNumber frame = packet < table.packet_count()
                                  ? table.frame_from(static_cast<PacketNumber>(packet), last)
                                  : kNoFrame;
    if (picture->frame) last = std::max(last, frame);
    if (frame != kNoFrame) watcher.see(frame, *picture);
    if (how.on_progress) how.on_progress(std::min((count + 1.0) / table.frame_count(), 1.0));
  }
}

Sightings sightings_in_headers(const Info& info) {
  const std::string transfer = info.color_transfer.value_or("");
  if (transfer != "smpte2084" && transfer != "arib-std-b67") return {};
  return {.turned_hdr = {0}, .hdr = transfer == "smpte2084" ? "PQ" : "HLG"};
}

std::string cause_of(const Error& error) {
  const std::string message = error.what();
  const std::string prefix = error.source() + ": ";
  return message.substr(message.starts_with(prefix) ? prefix.size() : 0);
}

/// What is wrong with the sound that `read_audio` would read, if anything.
std::optional<std::string> listen(av::Demuxer& probed, const Options& options, Call& call) try {
  const auto choice = av::StreamChoice::parse("audio");
  if (av::find_stream(probed.container(), choice) == nullptr) return std::nullopt;
  probed.choose(choice, call.source());
  Soundtrack soundtrack(probed, options, call);
  while (const std::optional<TimedSound> sound = soundtrack.next(call)) {
    if (sound->damaged) return fmt::format("its sound is damaged near {:.3f} s", sound->time);
  }
  if (soundtrack.truncated()) return "its sound stops early";
  if (soundtrack.ended_in_damage()) return "the end of its sound is damaged";
  return std::nullopt;
} catch (const UnsupportedError& error) {
  return cause_of(error);
}

void examine(const Source& source, const AuditOptions& how, const Options& options,
             AuditReport& report, Call& call) {
  const av::StreamChoice choice = video_choice(options);
  const DecoderSettings settings = prepare_to_read(options, call);
  Watcher watcher;
  const PictureObserver on_picture = [&, next = 0](const Picture& picture) mutable {
    watcher.see(next++, picture);
  };
  const StreamIndex index({.input = av::open_input(source, options, call),
                           .choice = choice,
                           .decoder = settings,
                           .cache_folder = options.index_cache,
                           .on_picture = on_picture},
                          call);
  const FrameTable& table = index.table();
  const std::unique_ptr<av::Demuxer> probed = index.open_demuxer(av::Probing::Always, call);
  const Info& info = report.info.emplace(describe_indexed(index, *probed));

  // It throws if readers would refuse the picture's turn.
  const Recipe recipe({.rotate = options.picture.rotate}, index.video().first_format,
                      options.pixel_limit, call.source());
  if (!watcher.saw_any() && !how.quick) watch_pictures(index, settings, how, watcher, call);
  Sightings seen = watcher.saw_any() || !how.quick ? watcher.finish(table.frame_count())
                                                   : sightings_in_headers(info);
  if (info.interlaced && seen.turned_interlaced.empty()) seen.turned_interlaced = {0};
  const std::vector<std::int64_t> keyframes = table.keyframes(
      [&](std::size_t gop) { return how.quick || index.gops().is_true(gop, call); });
  report.findings = findings_of(table, keyframes, seen);
  report.prepare_gain = stamp_in(probed->container()).empty()
                            ? estimate_prepare_gain(index.video().first_format.upright_size(),
                                                    table.frame_count(), keyframes)
                            : 1;
  if (how.quick || table.truncated) return;
  if (auto fault = listen(*probed, options, call)) report.findings.push_back({"bad_audio", *fault});
}

}  // namespace
}  // namespace detail

AuditReport audit(const Source& source, const AuditOptions& how, const Options& options,
                  const Stop& stop) {
  AuditReport report{source.name()};
  detail::Counters counters;
  detail::Call call(source.name(), options, stop, counters);
  try {
    call.run([&] { detail::examine(source, how, options, report, call); });
  } catch (const CancelledError&) {
    throw;
  } catch (const Error& error) {
    report.findings.insert(report.findings.begin(), {"unreadable", detail::cause_of(error)});
  }
  report.ok = std::ranges::none_of(report.findings, detail::is_fault);
  return report;
}

}  // namespace surereel
