namespace surereel::kernels::HWY_NAMESPACE {
namespace {

/// A picture fresh from the decoder is mostly not in the cache, and a filter reads too many rows at
/// once for the hardware to follow. So each read asks for the row one filter's length further on,
/// which need not exist.
HWY_INLINE void prefetch_beyond(const RowBlend& blend, const std::byte* from) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(from) + blend.taps * blend.stride;
  __builtin_prefetch(reinterpret_cast<const void*>(address));
}

template <class T>
void blend_rows(const RowBlend& blend_in, int width, std::int16_t* out) {
  constexpr int kSize = sizeof(T);
  if (width < kBytes / 2) return kNarrower.resize.blend_rows[kSize - 1](blend_in, width, out);
  const RowBlend blend = blend_in;
  // The multiply is signed, so 16-bit samples are centred on zero, and their middle is added back.
  constexpr int kMiddle = kSize == 1 ? 0 : 0x8000;
  int start = 1 << (blend.depth - 1);
  for (int tap = 0; tap < blend.taps; ++tap) start += kMiddle * blend.weights[tap];
  const I32 starts = hn::Set(kI32, start);

  cover<kBytes / 2>(width, [&](std::ptrdiff_t x) HWY_ATTR {
    const auto row = [&](int tap) HWY_ATTR {
      const std::byte* from = blend.first + tap * blend.stride + x * kSize;
      prefetch_beyond(blend, from);
      return hn::BitCast(kI16, load_samples<T>(from) ^ hn::Set(kU16, kMiddle));
    };
    PairSums lower;
    PairSums upper;
    const auto add = [&](I16 a, I16 b, I16 weights) HWY_ATTR {
      lower.add(hn::InterleaveLower(kI16, a, b), weights);
      upper.add(hn::InterleaveUpper(kI16, a, b), weights);
    };
    int tap = 0;
    for (; tap + 1 < blend.taps; tap += 2) {
      add(row(tap), row(tap + 1), repeat_pair(blend.weights + tap));
    }
    if (tap < blend.taps) add(row(tap), hn::Zero(kI16), hn::Set(kI16, blend.weights[tap]));
    store(narrow_blocks(hn::ShiftRightSame(lower.total() + starts, blend.depth),
                        hn::ShiftRightSame(upper.total() + starts, blend.depth)),
          out + x);
  });
}

/// The reference explains the arithmetic. Several vectors share each weight and each turn of the
/// loop.
template <int Vectors>
HWY_INLINE void blend_span(const RowBlend& blend, std::uint64_t negative_taps, std::ptrdiff_t x,
                           U16 start, std::int16_t* out) {
  U16 first[Vectors];
  U16 both[Vectors];
#pragma GCC unroll 4
  for (int i = 0; i < Vectors; ++i) first[i] = both[i] = start;
  const std::byte* row = blend.first + x;
  std::ptrdiff_t tap = 0;
  do {
    const U16 weight = hn::BitCast(kU16, hn::Set(kI16, blend.weights[tap]));
#pragma GCC unroll 4
    for (int i = 0; i < Vectors; ++i) {
      const std::byte* from = row + tap * blend.stride + i * kBytes;
      if (i * kBytes % 64 == 0) prefetch_beyond(blend, from);
      const U16 words = load(kU16, from);
      first[i] += hn::MulHigh(hn::ShiftLeft<8>(words), weight);
      both[i] += hn::MulHigh(words, weight);
    }
  } while (++tap < blend.taps);
  // The unsigned multiply took each negative weight for one that is 2^16 greater.
  for (; negative_taps != 0; negative_taps &= negative_taps - 1) {
#pragma GCC unroll 4
    for (int i = 0; i < Vectors; ++i) {
      const U16 words =
          load(kU16, row + std::countr_zero(negative_taps) * blend.stride + i * kBytes);
      first[i] -= hn::ShiftLeft<8>(words);
      both[i] -= words;
    }
  }
#pragma GCC unroll 4
  for (int i = 0; i < Vectors; ++i) {
    const I16 even = hn::BitCast(kI16, first[i]);
    const I16 odd = hn::BitCast(kI16, both[i]) - hn::ShiftRight<8>(even);
    hn::StoreInterleaved2(even, odd, kI16, out + x + i * kBytes);
  }
}

void blend_rows_quickly(const RowBlend& blend_in, int width, std::int16_t* out) {
  if (width < kBytes) return kNarrower.resize.blend_rows_quickly(blend_in, width, out);
  RowBlend blend = blend_in;
  std::uint64_t negative = 0;
  for (int tap = blend.taps; tap-- > 0;) negative = 2 * negative + (blend.weights[tap] < 0 ? 1 : 0);
  const U16 start = hn::Set(kU16, static_cast<std::uint16_t>(blend.taps / 2));
  const int even_width = width & ~1;
  int x = 0;
  for (; x + 4 * kBytes <= even_width; x += 4 * kBytes)
    blend_span<4>(blend, negative, x, start, out);
  for (; x + kBytes < even_width && even_width >= 2 * kBytes; x += 2 * kBytes) {
    blend_span<2>(blend, negative, std::min(x, even_width - 2 * kBytes), start, out);
  }
  for (; x < even_width; x += kBytes) {
    blend_span<1>(blend, negative, std::min(x, even_width - kBytes), start, out);
  }
  if (width != even_width) {
    blend.first += even_width;
    kReference.resize.blend_rows_quickly(blend, 1, out + even_width);
  }
}

/// With no `Pairs`, their number is read at run time.
template <int Pairs>
HWY_INLINE void blend_columns_by(const std::int16_t* strip, ColumnBlend blend, std::byte* out,
                                 std::ptrdiff_t out_stride) {
  constexpr int kRowsPerVector = kBytes / 4;
  constexpr int kVectors = kStripRows / kRowsPerVector;
  const std::ptrdiff_t pairs = Pairs != 0 ? Pairs : blend.taps / 2;
  const I32 rounding = hn::Set(kI32, 1 << (kFilterBits - 1));
  for (std::ptrdiff_t i = 0; i < blend.count; ++i) {
    const std::int16_t* columns = strip + std::ptrdiff_t{blend.first[i]} * kStripRows;
    const std::int16_t* weights = blend.weights + i * pairs * 2;
    PairSums sums[kVectors];
#pragma GCC unroll 4
    for (std::ptrdiff_t pair = 0; pair < pairs; ++pair) {
      const I16 weight = repeat_pair(weights + 2 * pair);
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) {
        sums[v].add(load(kI16, columns + (pair * kStripRows + v * kRowsPerVector) * 2), weight);
      }
    }
    const auto total = [&](int v) HWY_ATTR {
      return hn::ShiftRight<kFilterBits>(sums[v].total() + rounding);
    };
    if constexpr (kVectors == 1) {
      store(hn::DemoteTo(hn::Half<hn::ScalableTag<std::int16_t>>(), total(0)),
            out + i * out_stride);
    } else {
#pragma GCC unroll 2
      for (int v = 0; v < kVectors; v += 2) {
        store(narrow_in_order(total(v), total(v + 1)), out + i * out_stride + v / 2 * kBytes);
      }
    }
  }
}

void blend_columns(const std::int16_t* strip, const ColumnBlend& blend, std::byte* out,
                   std::ptrdiff_t out_stride) {
  if (blend.taps == 4) return blend_columns_by<2>(strip, blend, out, out_stride);
  if (blend.taps == 6) return blend_columns_by<3>(strip, blend, out, out_stride);
  if (blend.taps == 8) return blend_columns_by<4>(strip, blend, out, out_stride);
  blend_columns_by<0>(strip, blend, out, out_stride);
}

constexpr ResizeKernels kResize{
    {blend_rows<std::uint8_t>, blend_rows<std::uint16_t>}, blend_rows_quickly, blend_columns};

}  // namespace
}  // namespace surereel::kernels::HWY_NAMESPACE
