// Any options and any source text are accepted soundly, or refused with std::invalid_argument.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "av/streams.h"
#include "base/printable.h"
#include "convert/cpu/converter.h"
#include "convert/geometry.h"
#include "fuzz/require.h"

namespace surereel::fuzz {
namespace {

int consume_side(FuzzedDataProvider& input) {
  return input.ConsumeBool() ? input.ConsumeIntegral<int>() : input.ConsumeIntegral<std::uint8_t>();
}

Extent consume_extent(FuzzedDataProvider& input) {
  if (!input.ConsumeBool()) return {};
  if (input.ConsumeBool()) return consume_side(input);
  return Size{consume_side(input), consume_side(input)};
}

std::vector<float> consume_floats(FuzzedDataProvider& input) {
  std::vector<float> values(input.ConsumeIntegralInRange(0, 4));
  for (float& value : values) value = std::bit_cast<float>(input.ConsumeIntegral<std::uint32_t>());
  return values;
}

PictureOptions consume_picture_options(FuzzedDataProvider& input) {
  PictureOptions options;
  if (input.ConsumeBool()) {
    options.crop = {consume_side(input), consume_side(input), consume_side(input),
                    consume_side(input)};
  }
  if (input.ConsumeBool()) options.max_size = consume_side(input);
  options.size = consume_extent(input);
  options.center_crop = consume_extent(input);
  for (bool* flag : {&options.rotate, &options.flip, &options.borrow}) {
    *flag = input.ConsumeBool();
  }
  if (input.ConsumeBool()) options.tone_map = input.ConsumeBool();
  options.pixels = static_cast<Pixels>(input.ConsumeIntegralInRange(0, 3));
  options.dtype = static_cast<DType>(input.ConsumeIntegralInRange(0, 4));
  options.mean = consume_floats(input);
  options.std = consume_floats(input);
  return options;
}

bool lies_within(detail::Interval interval, int length) {
  return interval.start >= 0 && interval.length > 0 && interval.length <= length - interval.start;
}

/// The kernels trust the geometry to stay inside the picture.
void check_picture_options(FuzzedDataProvider& input) {
  const av::PictureFormat format{{consume_side(input), consume_side(input)},
                                 {input.ConsumeIntegralInRange(0, 3), input.ConsumeBool()},
                                 -1,
                                 {},
                                 {input.ConsumeIntegral<int>(), input.ConsumeIntegral<int>()}};
  const PictureOptions options = consume_picture_options(input);
  detail::validate(options);
  const detail::Geometry geometry = detail::plan_geometry(options, format);
  require(Size{geometry.rows.pixels, geometry.columns.pixels} == format.size);
  for (const detail::Axis& axis : {geometry.rows, geometry.columns}) {
    require(lies_within(axis.crop, axis.pixels) && lies_within(axis.kept, axis.resized));
  }
}

void check_printable(const std::string& text) {
  const std::string shown = detail::printable(text);
  require(
      std::ranges::none_of(shown, [](unsigned char byte) { return byte < ' ' || byte == 127; }));
  require(detail::printable(shown) == shown);
}

void check_source(const std::string& text) {
  const Source source = Source::parse(text);
  require(source.name().find('\0') == std::string::npos);
  if (const auto* url = std::get_if<Source::Url>(&source.origin())) {
    require(url->text.find('\0') == std::string::npos);
    require(source.name().find('?') == std::string::npos);
  }
}

}  // namespace
}  // namespace surereel::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace surereel::fuzz;
  FuzzedDataProvider input(data, size);
  try {
    switch (input.ConsumeIntegralInRange(0, 3)) {
      case 0:
        check_picture_options(input);
        break;
      case 1:
        require(surereel::av::StreamChoice::parse(input.ConsumeRemainingBytesAsString()).number >=
                0);
        break;
      case 2:
        check_source(input.ConsumeRemainingBytesAsString());
        break;
      default:
        check_printable(input.ConsumeRemainingBytesAsString());
    }
  } catch (const std::invalid_argument&) {
  }
  return 0;
}
