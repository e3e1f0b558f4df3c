// Operations that Highway 1.0.3 lacks. Like every file here, targets.cpp includes this once for
// each target. A block is 16 bytes of a vector.
namespace surereel::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<std::uint8_t> kU8;
constexpr hn::ScalableTag<std::uint16_t> kU16;
constexpr hn::ScalableTag<std::int16_t> kI16;
constexpr hn::ScalableTag<std::uint32_t> kU32;
constexpr hn::ScalableTag<std::int32_t> kI32;
constexpr hn::ScalableTag<float> kF32;
using U8 = hn::Vec<hn::ScalableTag<std::uint8_t>>;
using U16 = hn::Vec<hn::ScalableTag<std::uint16_t>>;
using I16 = hn::Vec<hn::ScalableTag<std::int16_t>>;
using U32 = hn::Vec<hn::ScalableTag<std::uint32_t>>;
using I32 = hn::Vec<hn::ScalableTag<std::int32_t>>;
using F32 = hn::Vec<hn::ScalableTag<float>>;

constexpr int kBytes = static_cast<int>(hn::MaxLanes(kU8));

/// They take the rows that are shorter than a vector, as the chroma of a small video may be.
#if HWY_TARGET == HWY_AVX3 && (HWY_TARGETS & HWY_AVX2)
constexpr const Kernels& kNarrower = N_AVX2::kKernels;
#elif HWY_TARGET == HWY_AVX2 && (HWY_TARGETS & HWY_SSSE3)
constexpr const Kernels& kNarrower = N_SSSE3::kKernels;
#else
constexpr const Kernels& kNarrower = kReference;
#endif

/// Loads and stores go through bytes, which may lie anywhere and alias anything.
template <class D>
HWY_INLINE hn::Vec<D> load(D d, const void* from) {
  const hn::Repartition<std::uint8_t, D> bytes;
  return hn::BitCast(d, hn::LoadU(bytes, static_cast<const std::uint8_t*>(from)));
}

template <class V>
HWY_INLINE void store(V vector, void* to) {
  const hn::Repartition<std::uint8_t, hn::DFromV<V>> bytes;
  hn::StoreU(hn::BitCast(bytes, vector), bytes, static_cast<std::uint8_t*>(to));
}

/// Calls `step` at every `Step` of `count`, which must be at least that. The last call overlaps the
/// one before it, so there is no tail to treat apart.
template <int Step, class Function>
HWY_INLINE void cover(int count, const Function& step) {
  const std::ptrdiff_t last = count - Step;
  for (std::ptrdiff_t x = 0; x < last; x += Step) step(x);
  step(last);
}

/// Saturates to bytes, with `even` and `odd` taking turns.
HWY_INLINE U8 weave_bytes(I16 even, I16 odd) {
#if HWY_ARCH_X86
#if HWY_TARGET == HWY_AVX3
  const U8 halves{_mm512_packus_epi16(even.raw, odd.raw)};
#elif HWY_TARGET == HWY_AVX2
  const U8 halves{_mm256_packus_epi16(even.raw, odd.raw)};
#else
  const U8 halves{_mm_packus_epi16(even.raw, odd.raw)};
#endif
  alignas(16) static constexpr std::array<std::uint8_t, 16> kOrder{0, 8,  1, 9,  2, 10, 3, 11,
                                                                   4, 12, 5, 13, 6, 14, 7, 15};
  return hn::TableLookupBytes(halves, hn::LoadDup128(kU8, kOrder.data()));
#else
  const hn::Half<hn::ScalableTag<std::uint8_t>> half;
  return hn::InterleaveLower(kU8, hn::ZeroExtendVector(kU8, hn::DemoteTo(half, even)),
                             hn::ZeroExtendVector(kU8, hn::DemoteTo(half, odd)));
#endif
}

/// Saturates to 16 bits. Each block holds the lanes of that block of `a`, and then those of `b`.
HWY_INLINE I16 narrow_blocks(I32 a, I32 b) { return hn::ReorderDemote2To(kI16, a, b); }

/// The same, with all of `a` before `b`.
HWY_INLINE I16 narrow_in_order(I32 a, I32 b) {
#if HWY_TARGET == HWY_AVX2
  return I16{_mm256_permute4x64_epi64(narrow_blocks(a, b).raw, _MM_SHUFFLE(3, 1, 2, 0))};
#else
  const hn::Half<hn::ScalableTag<std::int16_t>> half;
  return kBytes == 16 ? narrow_blocks(a, b)
                      : hn::Combine(kI16, hn::DemoteTo(half, b), hn::DemoteTo(half, a));
#endif
}

/// Sums of the products of adjacent lanes.
class PairSums {
 public:
  HWY_INLINE PairSums() : low_(hn::Zero(kI32)), high_(hn::Zero(kI32)) {}
  HWY_INLINE void add(I16 a, I16 b) {
    low_ = hn::ReorderWidenMulAccumulate(kI32, a, b, low_, high_);
  }
  [[nodiscard]] HWY_INLINE I32 total() const { return hn::RearrangeToOddPlusEven(low_, high_); }

 private:
  I32 low_;
  I32 high_;
};

/// The two weights at `pair`, in every 32-bit lane.
HWY_INLINE I16 repeat_pair(const std::int16_t* pair) {
  std::int32_t both = 0;
  std::memcpy(&both, pair, sizeof(both));
  return hn::BitCast(kI16, hn::Set(kI32, both));
}

/// One sample in each 16-bit lane.
template <class T>
HWY_INLINE U16 load_samples(const void* from) {
  if constexpr (sizeof(T) == 1) {
    return hn::PromoteTo(kU16, load(hn::Half<hn::ScalableTag<std::uint8_t>>(), from));
  } else {
    return load(kU16, from);
  }
}

HWY_INLINE F32 load_floats(const std::int16_t* from) {
  const hn::Half<hn::ScalableTag<std::int16_t>> half;
  return hn::ConvertTo(kF32, hn::PromoteTo(kI32, load(half, from)));
}

/// Three vectors. A template's argument would lose the vector type's attributes.
struct Pixels {
  F32 a, b, c;
};

HWY_INLINE Pixels load_pixels(const Three<const std::int16_t*>& in, std::ptrdiff_t x) {
  return {load_floats(in[0] + x), load_floats(in[1] + x), load_floats(in[2] + x)};
}

/// A Mixer in every lane. It never fuses a multiply with an add, since not every target could.
class VectorMixer {
 public:
  HWY_INLINE explicit VectorMixer(const Mixer& mixer)
      : gain_{hn::Set(kF32, mixer.gain[0]), hn::Set(kF32, mixer.gain[1]),
              hn::Set(kF32, mixer.gain[2])},
        bias_(hn::Set(kF32, mixer.bias)),
        low_(hn::Set(kF32, mixer.low)),
        high_(hn::Set(kF32, mixer.high)) {}

  HWY_INLINE F32 operator()(F32 in) const { return clamp(in * gain_.a + bias_); }
  HWY_INLINE F32 operator()(const Pixels& in) const {
    return clamp((in.a * gain_.a + bias_) + (in.b * gain_.b + in.c * gain_.c));
  }

 private:
  [[nodiscard]] HWY_INLINE F32 clamp(F32 value) const {
    return hn::Min(hn::Max(value, low_), high_);
  }

  Pixels gain_;
  F32 bias_, low_, high_;
};

}  // namespace
}  // namespace surereel::kernels::HWY_NAMESPACE
