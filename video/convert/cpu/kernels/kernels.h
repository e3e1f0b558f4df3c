#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// What every instruction set implements. Each kernel gives the very bits of the scalar reference,
// needs no alignment, and touches no byte outside its arguments. Strides count bytes.
namespace surereel::kernels {

template <class T>
using Three = std::array<T, 3>;

/// Y'CbCr to 8-bit R'G'B' in 16-bit fixed point, with 6 fractional bits in each term. The gains are
/// for samples of 8 bits, of which deeper ones have fractions.
struct Rgb8Matrix {
  /// Times 2^14.
  std::uint16_t luma_gain = 0;
  /// Times 2^6, rounding included.
  std::int16_t offset = 0;
  /// Times 2^13.
  std::int16_t red_cr = 0, green_cb = 0, green_cr = 0, blue_cb = 0;
  int depth = 8;
};

/// 8-bit R'G'B' to Y'CbCr in 16-bit fixed point, for writing.
struct Yuv8Matrix {
  /// Times 2^16.
  Three<std::uint16_t> luma{};
  /// Times 2^8, rounding included.
  std::uint16_t luma_offset = 0;
  /// For Cb and for Cr, times 2^15. The gains of each sign add up to no more than a half.
  std::array<Three<std::int16_t>, 2> chroma{};
};

/// Two rows of R'G'B', and the two of luma and one each of Cb and Cr that they become.
struct RowPair {
  /// Packed rows have only the first of each three.
  std::array<Three<const std::uint8_t*>, 2> rgb{};
  std::array<std::uint8_t*, 2> luma{};
  std::array<std::uint8_t*, 2> chroma{};
};

/// One output channel: a weighted sum of three inputs, clamped.
struct Mixer {
  Three<float> gain{};
  float bias = 0, low = 0, high = 0;
};

/// How channels are written. `Single` reads the first input alone, and `Packed` writes all
/// three channels to the first output.
enum class Arrangement : std::uint8_t { Planar, Packed, Single };

/// Filter weights sum to 2^14, and filtered samples are scaled to 14 bits.
inline constexpr int kFilterBits = 14;
/// The horizontal filter works on this many rows at once.
inline constexpr int kStripRows = 16;
/// Beyond this many taps, the truncation errors of `blend_rows_quickly` could show.
inline constexpr int kMaxQuickTaps = 32;

/// The rows that one output row is made from.
struct RowBlend {
  const std::byte* first = nullptr;
  std::ptrdiff_t stride = 0;
  const std::int16_t* weights = nullptr;
  int taps = 0;
  int depth = 8;
};

/// Output `i` is made from `taps` columns from `first[i]` on. Both numbers are even.
struct ColumnBlend {
  const int* first = nullptr;
  const std::int16_t* weights = nullptr;
  int taps = 0;
  int count = 0;
};

struct ToneMap;

struct Rgb8Kernels {
  // By reference, since copying the pointers to the stack stalls for as long as a short row takes.
  using Row = void (*)(const Three<const std::byte*>& ycbcr, const Rgb8Matrix& matrix, int width,
                       const Three<std::uint8_t*>& out);
  /// By the size of a sample less one, whether chroma has half the width, and whether the output is
  /// packed.
  std::array<std::array<std::array<Row, 2>, 2>, 2> row;
  /// The other way, by whether the input is packed. The width is even, and chroma is each block's
  /// mean.
  std::array<void (*)(const RowPair& rows, const Yuv8Matrix& matrix, int width), 2> to_420;
};

struct ResizeKernels {
  using BlendRows = void (*)(const RowBlend& blend, int width, std::int16_t* out);
  /// By the size of a sample, less one.
  std::array<BlendRows, 2> blend_rows;
  /// For 8-bit samples and 1 to 64 taps. It truncates each product, to keep the sums in 16 bits.
  BlendRows blend_rows_quickly;
  /// `strip` is indexed by pair of columns, row, and column within the pair. Each output is
  /// `kStripRows` adjacent samples.
  void (*blend_columns)(const std::int16_t* strip, const ColumnBlend& blend, std::byte* out,
                        std::ptrdiff_t out_stride);
};

struct MoveKernels {
  using Transpose = void (*)(const std::byte* in, std::ptrdiff_t in_stride, int rows, int columns,
                             std::byte* out, std::ptrdiff_t out_stride);
  using Mirror = void (*)(const std::byte* in, int count, std::byte* out);
  using Widen = void (*)(const std::byte* in, int count, std::uint16_t bias, std::int16_t* out);
  /// For elements of 1, 2 and 4 bytes.
  std::array<Transpose, 3> transpose;
  /// By the size of a sample, less one.
  std::array<Mirror, 2> mirror;
  /// Subtracts `bias`. By the size of a sample less one, and then whether each is written twice.
  std::array<std::array<Widen, 2>, 2> widen;
  using Split = void (*)(const std::uint8_t* in, int count, std::array<std::uint8_t*, 4> out);
  /// From pixels of 3 bytes, and of 4, to so many planes.
  std::array<Split, 2> split;
  void (*interleave)(Three<const std::uint8_t*> in, int count, std::uint8_t* out);
};

struct StoreKernels {
  using Row = void (*)(Three<const std::int16_t*> in, const Three<Mixer>& mixers, int width,
                       Three<std::byte*> out);
  /// By DType and Arrangement. The mixers must keep integer types within their range.
  std::array<std::array<Row, 3>, 5> row;
};

struct ToneKernels {
  /// Gives R'G'B' from 0 to `kToneWhite`.
  void (*row)(Three<const std::int16_t*> in, const ToneMap& map, int width,
              Three<std::int16_t*> out);
  using Narrow = void (*)(Three<const std::int16_t*> in, int width, Three<std::uint8_t*> out);
  /// From such rows to 8 bits. By whether the output is packed.
  std::array<Narrow, 2> narrow;
};

/// Each member is a family, whose instruction set is chosen on its own.
struct Kernels {
  Rgb8Kernels rgb8;
  ResizeKernels resize;
  MoveKernels move;
  StoreKernels store;
  ToneKernels tone;
};

/// Plain C++, which defines the right answer and runs on any CPU.
extern const Kernels kReference;

}  // namespace surereel::kernels
