// The boxes are those of ISO/IEC 14496-12. Each leaves out, or zeroes, what FFmpeg does not need.
#include "bitstream/mp4_header.h"

#include <initializer_list>
#include <string_view>

namespace surereel::detail {
namespace {

std::string as_words(std::initializer_list<std::uint64_t> numbers) {
  std::string bytes;
  for (const std::uint64_t number : numbers) {
    for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(number >> shift);
  }
  return bytes;
}

std::string boxed(std::string_view type, const std::string& contents) {
  return as_words({contents.size() + 8}).append(type) + contents;
}

std::string header_with_samples_at(std::uint64_t start, std::span<const std::uint32_t> sizes,
                                   SampleClock clock) {
  constexpr std::uint64_t kOne = 1 << 16;
  constexpr std::uint64_t kLongTimes = 1 << 24;
  constexpr std::uint64_t kEnabled = 3;
  const std::uint64_t count = sizes.size();
  const std::uint64_t ticks = count * clock.ticks_per_sample;
  const std::string times =
      as_words({kLongTimes, 0, 0, 0, 0, clock.ticks_per_second, ticks >> 32, ticks});
  const std::string upright = as_words({kOne, 0, 0, 0, kOne, 0, 0, 0, 1 << 30});

  std::string size_table = as_words({0, 0, count});
  std::string offset_table = as_words({0, count});
  std::uint64_t offset = start;
  for (const std::uint32_t size : sizes) {
    size_table += as_words({size});
    offset_table += as_words({offset >> 32, offset});
    offset += size;
  }
  const std::string description = as_words({0, 1}) + std::string(66, '\0') + as_words({24 << 16});
  const std::string samples = boxed("stsd", as_words({0, 1}) + boxed("png ", description)) +
                              boxed("stts", as_words({0, 1, count, clock.ticks_per_sample})) +
                              boxed("stsc", as_words({0, 1, 1, 1, 1})) + boxed("stsz", size_table) +
                              boxed("co64", offset_table);
  const std::string media = boxed("mdhd", times + as_words({0})) +
                            boxed("hdlr", as_words({0, 0}) + "vide" + as_words({0, 0, 0})) +
                            boxed("minf", boxed("stbl", samples));
  const std::string track =
      boxed("tkhd", as_words({kEnabled, 0, 0, 1, 0, 0, 0, 0, 0, 0}) + upright + as_words({0, 0})) +
      boxed("mdia", media);
  const std::string movie =
      boxed("mvhd", times + as_words({kOne, 0, 0, 0}) + upright + as_words({0, 0, 0, 0, 0, 0, 2})) +
      boxed("trak", track);
  const std::uint64_t data_size = offset - start + 16;
  return boxed("ftyp", "qt  " + as_words({0})) + boxed("moov", movie) + as_words({1}) + "mdat" +
         as_words({data_size >> 32, data_size});
}

}  // namespace

std::string mp4_header_for(std::span<const std::uint32_t> sample_sizes, SampleClock clock) {
  return header_with_samples_at(header_with_samples_at(0, sample_sizes, clock).size(), sample_sizes,
                                clock);
}

}  // namespace surereel::detail
