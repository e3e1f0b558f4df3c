namespace surereel::kernels::HWY_NAMESPACE {
namespace {

/// What chroma adds to each channel.
struct ChromaTerms {
  I16 red, green, blue;
};

/// Samples, moved up to the highest bits of their lanes.
struct EvenAndOdd {
  U16 even, odd;
};

template <class T>
HWY_INLINE EvenAndOdd load_even_and_odd(const std::byte* from, int spare_bits) {
  const U16 first = load(kU16, from);
  if constexpr (sizeof(T) == 1) {
    return {hn::ShiftLeft<8>(first), first & hn::Set(kU16, 0xFF00)};
  } else {
    const U16 second = load(kU16, from + kBytes);
    return {hn::ShiftLeftSame(hn::ConcatEven(kU16, second, first), spare_bits),
            hn::ShiftLeftSame(hn::ConcatOdd(kU16, second, first), spare_bits)};
  }
}

// Even and odd pixels take a vector each, so one chroma vector serves both with no shuffle.
template <class T, bool HalfChroma, bool Packed>
void rgb8_row(const Three<const std::byte*>& from, const Rgb8Matrix& matrix, int width,
              const Three<std::uint8_t*>& to) {
  constexpr int kSize = sizeof(T);
  const auto narrower = kNarrower.rgb8.row[kSize - 1][HalfChroma][Packed];
  if (width < kBytes) return narrower(from, matrix, width, to);
  // Copies, which no store can alias.
  const Three<const std::byte*> in{from[0], from[1], from[2]};
  const Three<std::uint8_t*> out{to[0], to[1], to[2]};

  const U16 luma_gain = hn::Set(kU16, matrix.luma_gain);
  const I16 offset = hn::Set(kI16, matrix.offset);
  const I16 red_cr = hn::Set(kI16, matrix.red_cr);
  const I16 green_cb = hn::Set(kI16, matrix.green_cb);
  const I16 green_cr = hn::Set(kI16, matrix.green_cr);
  const I16 blue_cb = hn::Set(kI16, matrix.blue_cb);
  const int spare_bits = kSize == 1 ? 8 : 16 - matrix.depth;
  const U16 middle = hn::Set(kU16, 0x8000);

  // A picture this wide overflows the L2 cache. Writing past the cache saves reading the lines that
  // are about to be overwritten, and leaves the decoder's data where it is. Only with AVX-512,
  // whose stores fill a whole cache line: narrower ones are slower than ordinary stores.
  constexpr int kLeastStreamedWidth = 1024;
  const auto address = [&](int plane) { return reinterpret_cast<std::uintptr_t>(out[plane]); };
  const bool streams = kBytes == 64 && !Packed && width >= kLeastStreamedWidth &&
                       (address(0) | address(1) | address(2) | width) % 64 == 0;

  const auto chroma_terms = [&](U16 raw_cb, U16 raw_cr) HWY_ATTR {
    const I16 cb = hn::BitCast(kI16, raw_cb ^ middle);
    const I16 cr = hn::BitCast(kI16, raw_cr ^ middle);
    return ChromaTerms{
        offset + hn::MulFixedPoint15(cr, red_cr),
        offset + hn::MulFixedPoint15(cb, green_cb) + hn::MulFixedPoint15(cr, green_cr),
        offset + hn::MulFixedPoint15(cb, blue_cb)};
  };
  cover<kBytes>(width & ~1, [&](std::ptrdiff_t x) HWY_ATTR {
    // An implicit constructor would lack the target's attributes, which GCC refuses for NEON.
    ChromaTerms even{offset, offset, offset};
    ChromaTerms odd = even;
    if constexpr (HalfChroma) {
      even = chroma_terms(hn::ShiftLeftSame(load_samples<T>(in[1] + x / 2 * kSize), spare_bits),
                          hn::ShiftLeftSame(load_samples<T>(in[2] + x / 2 * kSize), spare_bits));
      odd = even;
    } else {
      const EvenAndOdd cb = load_even_and_odd<T>(in[1] + x * kSize, spare_bits);
      const EvenAndOdd cr = load_even_and_odd<T>(in[2] + x * kSize, spare_bits);
      even = chroma_terms(cb.even, cr.even);
      odd = chroma_terms(cb.odd, cr.odd);
    }
    const EvenAndOdd luma = load_even_and_odd<T>(in[0] + x * kSize, spare_bits);
    const I16 even_luma = hn::BitCast(kI16, hn::MulHigh(luma.even, luma_gain));
    const I16 odd_luma = hn::BitCast(kI16, hn::MulHigh(luma.odd, luma_gain));
    const auto channel = [&](I16 even_term, I16 odd_term) HWY_ATTR {
      return weave_bytes(hn::ShiftRight<6>(hn::SaturatedAdd(even_luma, even_term)),
                         hn::ShiftRight<6>(hn::SaturatedAdd(odd_luma, odd_term)));
    };
    const U8 red = channel(even.red, odd.red);
    const U8 green = channel(even.green, odd.green);
    const U8 blue = channel(even.blue, odd.blue);
    if constexpr (Packed) {
      hn::StoreInterleaved3(red, green, blue, kU8, out[0] + 3 * x);
    } else if (streams) {
      hn::Stream(red, kU8, out[0] + x);
      hn::Stream(green, kU8, out[1] + x);
      hn::Stream(blue, kU8, out[2] + x);
    } else {
      store(red, out[0] + x);
      store(green, out[1] + x);
      store(blue, out[2] + x);
    }
  });

  if (width % 2 != 0) {
    const int x = width - 1;
    const int chroma_x = HalfChroma ? x / 2 : x;
    narrower({in[0] + x * kSize, in[1] + chroma_x * kSize, in[2] + chroma_x * kSize}, matrix, 1,
             Packed ? Three<std::uint8_t*>{out[0] + 3 * x}
                    : Three<std::uint8_t*>{out[0] + x, out[1] + x, out[2] + x});
  }
}

template <class T>
constexpr std::array kRgb8Rows{std::array{&rgb8_row<T, false, false>, &rgb8_row<T, false, true>},
                               std::array{&rgb8_row<T, true, false>, &rgb8_row<T, true, true>}};

// Likewise: a block's two pixels are the two bytes of a 16-bit lane.
template <bool Packed>
void rgb8_to_420(const RowPair& given, const Yuv8Matrix& given_matrix, int width) {
  if (width < kBytes) return kNarrower.rgb8.to_420[Packed](given, given_matrix, width);
  // Copies, which no store can alias.
  const RowPair rows = given;
  const Yuv8Matrix matrix = given_matrix;
  const U16 high_byte = hn::Set(kU16, 0xFF00);
  const U16 low_byte = hn::Set(kU16, 0x00FF);
  const auto luma_of = [&](U16 red, U16 green, U16 blue) HWY_ATTR {
    return hn::Set(kU16, matrix.luma_offset) + hn::MulHigh(red, hn::Set(kU16, matrix.luma[0])) +
           hn::MulHigh(green, hn::Set(kU16, matrix.luma[1])) +
           hn::MulHigh(blue, hn::Set(kU16, matrix.luma[2]));
  };
  cover<kBytes>(width, [&](std::ptrdiff_t x) HWY_ATTR {
    U16 reds = hn::Zero(kU16);
    U16 greens = reds;
    U16 blues = reds;
    for (int row = 0; row < 2; ++row) {
      U8 first = hn::Zero(kU8);
      U8 second = first;
      U8 third = first;
      if constexpr (Packed) {
        hn::LoadInterleaved3(kU8, rows.rgb[row][0] + 3 * x, first, second, third);
      } else {
        first = load(kU8, rows.rgb[row][0] + x);
        second = load(kU8, rows.rgb[row][1] + x);
        third = load(kU8, rows.rgb[row][2] + x);
      }
      const U16 red = hn::BitCast(kU16, first);
      const U16 green = hn::BitCast(kU16, second);
      const U16 blue = hn::BitCast(kU16, third);
      const U16 even =
          luma_of(hn::ShiftLeft<8>(red), hn::ShiftLeft<8>(green), hn::ShiftLeft<8>(blue));
      const U16 odd = luma_of(red & high_byte, green & high_byte, blue & high_byte);
      store(hn::ShiftRight<8>(even) | (odd & high_byte), rows.luma[row] + x);
      reds = reds + (red & low_byte) + hn::ShiftRight<8>(red);
      greens = greens + (green & low_byte) + hn::ShiftRight<8>(green);
      blues = blues + (blue & low_byte) + hn::ShiftRight<8>(blue);
    }
    for (int plane = 0; plane < 2; ++plane) {
      const auto term = [&](U16 sum, int c) HWY_ATTR {
        return hn::MulFixedPoint15(hn::BitCast(kI16, hn::ShiftLeft<5>(sum)),
                                   hn::Set(kI16, matrix.chroma[plane][c]));
      };
      const I16 chroma = hn::SaturatedAdd(term(reds, 0) + term(greens, 1) + term(blues, 2),
                                          hn::Set(kI16, (128 << 7) + 64));
      const hn::Half<hn::ScalableTag<std::uint8_t>> half;
      store(hn::DemoteTo(half, hn::ShiftRight<7>(chroma)), rows.chroma[plane] + x / 2);
    }
  });
}

constexpr Rgb8Kernels kRgb8{{kRgb8Rows<std::uint8_t>, kRgb8Rows<std::uint16_t>},
                            {rgb8_to_420<false>, rgb8_to_420<true>}};

}  // namespace
}  // namespace surereel::kernels::HWY_NAMESPACE
