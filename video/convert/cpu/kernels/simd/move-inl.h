namespace surereel::kernels::HWY_NAMESPACE {
namespace {

/// Fills the blocks of a vector from places `step` bytes apart.
template <class D>
HWY_INLINE hn::Vec<D> load_blocks(D d, const std::byte* from, std::ptrdiff_t step) {
  if constexpr (hn::MaxLanes(D()) * sizeof(hn::TFromD<D>) == 16) {
    return load(d, from);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load(half, from + step), load(half, from));
  }
}

/// Transposes a square in each block. Interleaving the halves of the rows log2(side) times does it.
template <class D>
HWY_INLINE void transpose_tile(D d, const std::byte* in, std::ptrdiff_t in_stride, std::byte* out,
                               std::ptrdiff_t out_stride) {
  constexpr int kSide = 16 / sizeof(hn::TFromD<D>);
  hn::Vec<D> rows[kSide];
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) rows[i] = load_blocks(d, in + i * in_stride, kSide * in_stride);
#pragma GCC unroll 4
  for (int done = 1; done < kSide; done *= 2) {
    hn::Vec<D> next[kSide];
#pragma GCC unroll 8
    for (int i = 0; i < kSide / 2; ++i) {
      next[2 * i] = hn::InterleaveLower(d, rows[i], rows[i + kSide / 2]);
      next[2 * i + 1] = hn::InterleaveUpper(d, rows[i], rows[i + kSide / 2]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) rows[i] = next[i];
  }
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) store(rows[i], out + i * out_stride);
}

template <class T>
void transpose(const std::byte* in, std::ptrdiff_t in_stride, int rows, int columns, std::byte* out,
               std::ptrdiff_t out_stride) {
  constexpr int kSize = sizeof(T);
  // Two blocks at most, so that a strip of 16-bit samples fills a tile.
  const hn::CappedTag<T, 32 / kSize> d;
  constexpr int kLanes = static_cast<int>(hn::MaxLanes(d));
  // Tiles are stacked to a strip's height, so that its cache lines are written in one go.
  constexpr int kTileRows = std::max(kLanes, kStripRows);
  constexpr int kTileColumns = 16 / kSize;
  if (rows < kTileRows || columns < kTileColumns) {
    return kNarrower.move.transpose[kSize / 2](in, in_stride, rows, columns, out, out_stride);
  }
  for (std::ptrdiff_t top = 0; top < rows; top += kTileRows) {
    const std::ptrdiff_t y = std::min<std::ptrdiff_t>(top, rows - kTileRows);
    cover<kTileColumns>(columns, [&](std::ptrdiff_t x) HWY_ATTR {
#pragma GCC unroll 4
      for (int part = 0; part < kTileRows; part += kLanes) {
        transpose_tile(d, in + (y + part) * in_stride + x * kSize, in_stride,
                       out + x * out_stride + (y + part) * kSize, out_stride);
      }
    });
  }
}

template <class T>
void mirror(const std::byte* in, int count, std::byte* out) {
  constexpr int kSize = sizeof(T);
  const int bytes = count * kSize;
  if (bytes < kBytes) return kNarrower.move.mirror[kSize - 1](in, count, out);
  // Whole 32-bit lanes are reversed first, and then the samples within each.
  const U8 order = hn::Iota(kU8, 0) ^ hn::Set(kU8, 4 - kSize);
  const U8 order_in_block = order & hn::Set(kU8, 15);
  cover<kBytes>(bytes, [&](std::ptrdiff_t x) HWY_ATTR {
    const U32 lanes = hn::Reverse(kU32, load(kU32, in + bytes - kBytes - x));
    store(hn::TableLookupBytes(hn::BitCast(kU8, lanes), order_in_block), out + x);
  });
}

template <class T, int Copies>
void widen(const std::byte* in, int count, std::uint16_t bias, std::int16_t* out) {
  constexpr int kSize = sizeof(T);
  if (count < kBytes / 2) return kNarrower.move.widen[kSize - 1][Copies - 1](in, count, bias, out);
  const U16 biases = hn::Set(kU16, bias);
  cover<kBytes / 2>(count, [&](std::ptrdiff_t x) HWY_ATTR {
    const I16 samples = hn::BitCast(kI16, load_samples<T>(in + x * kSize) - biases);
    if constexpr (Copies == 1) {
      store(samples, out + x);
    } else {
      hn::StoreInterleaved2(samples, samples, kI16, out + 2 * x);
    }
  });
}

template <int Step>
void split(const std::uint8_t* in, int count, std::array<std::uint8_t*, 4> out) {
  if (count < kBytes) return kNarrower.move.split[Step - 3](in, count, out);
  cover<kBytes>(count, [&](std::ptrdiff_t x) HWY_ATTR {
    U8 a = hn::Zero(kU8), b = a, c = a, d = a;
    if constexpr (Step == 3) {
      hn::LoadInterleaved3(kU8, in + Step * x, a, b, c);
    } else {
      hn::LoadInterleaved4(kU8, in + Step * x, a, b, c, d);
      store(d, out[3] + x);
    }
    store(a, out[0] + x);
    store(b, out[1] + x);
    store(c, out[2] + x);
  });
}

void interleave(Three<const std::uint8_t*> in, int count, std::uint8_t* out) {
  if (count < kBytes) return kNarrower.move.interleave(in, count, out);
  cover<kBytes>(count, [&](std::ptrdiff_t x) HWY_ATTR {
    hn::StoreInterleaved3(load(kU8, in[0] + x), load(kU8, in[1] + x), load(kU8, in[2] + x), kU8,
                          out + 3 * x);
  });
}

constexpr MoveKernels kMove{
    {transpose<std::uint8_t>, transpose<std::uint16_t>, transpose<std::uint32_t>},
    {mirror<std::uint8_t>, mirror<std::uint16_t>},
    {{{widen<std::uint8_t, 1>, widen<std::uint8_t, 2>},
      {widen<std::uint16_t, 1>, widen<std::uint16_t, 2>}}},
    {split<3>, split<4>},
    interleave};

}  // namespace
}  // namespace surereel::kernels::HWY_NAMESPACE
