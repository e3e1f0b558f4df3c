#include "probe/trial.h"

#include <array>
#include <charconv>
#include <cstdint>
#include <memory>

#include "av/handles.h"

namespace surereel::detail {
namespace {

/// A tight RGB row of this width is 1,020 bytes, so the second row is not 16-byte aligned.
constexpr int kWidth = 340;
constexpr int kHeight = 4;
/// Even good builds read and write a little past a row, so each buffer has room to spare.
constexpr int kSourceStride = 512;
using Buffer = std::array<std::uint8_t, std::size_t{kSourceStride} * 3 * kHeight>;

struct Conversion {
  alignas(64) Buffer source{};
  alignas(64) Buffer target{};
  av::ScalerPtr scaler{sws_getContext(kWidth, kHeight, AV_PIX_FMT_YUV420P, kWidth, kHeight,
                                      AV_PIX_FMT_RGB24, SWS_BILINEAR, nullptr, nullptr, nullptr)};
};

void convert(void* prepared) {
  Conversion& conversion = *static_cast<Conversion*>(prepared);
  const std::uint8_t* plane = conversion.source.data();
  const std::array<const std::uint8_t*, 4> source = {plane, plane, plane, nullptr};
  const std::array<int, 4> source_strides = {kSourceStride, kSourceStride, kSourceStride, 0};
  const std::array<std::uint8_t*, 4> target = {conversion.target.data()};
  const std::array<int, 4> target_strides = {kWidth * 3};
  sws_scale(conversion.scaler.get(), source.data(), source_strides.data(), 0, kHeight,
            target.data(), target_strides.data());
}

/// The numbers at the start of "4.3.2-0+deb11u1" or "n4.4". A commit's hash has none.
std::optional<Version> parse_release(std::string_view release) {
  if (release.starts_with('n')) release.remove_prefix(1);
  Version version;
  const char* const end = release.data() + release.size();
  const auto major =
      std::from_chars(release.data(), release.data() + release.size(), version.major);
  if (major.ec != std::errc() || major.ptr == end || *major.ptr != '.') return std::nullopt;
  const auto minor = std::from_chars(major.ptr + 1, end, version.minor);
  if (minor.ec != std::errc()) return std::nullopt;
  if (minor.ptr != end && *minor.ptr == '.') std::from_chars(minor.ptr + 1, end, version.micro);
  return version;
}

}  // namespace

bool is_suspect(const Version& swscale) {
  return swscale >= Version{5, 6, 0} && swscale < Version{5, 9, 0};
}

bool may_run_ssse3(const CpuFeatures& cpu) {
#if defined(__x86_64__) || defined(__i386__)
  if (!cpu.known()) return true;
#endif
  return cpu.has("ssse3");
}

bool release_is_cleared(std::string_view release) {
  // Only 4.3's own point releases count: a snapshot between releases is named after the one
  // before it, or after the next.
  const std::optional<Version> version = parse_release(release);
  return version && *version >= Version{4, 3, 2} && *version < Version{4, 4, 0};
}

TrialResult try_unaligned_rows() {
  const auto conversion = std::make_unique<Conversion>();
  return conversion->scaler ? run_isolated(convert, conversion.get()) : TrialResult::CouldNotRun;
}

}  // namespace surereel::detail
