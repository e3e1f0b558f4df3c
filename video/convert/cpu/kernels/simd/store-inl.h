namespace surereel::kernels::HWY_NAMESPACE {
namespace {

/// As `to_element`.
template <DType Type>
HWY_INLINE auto to_elements(F32 values) {
  const hn::Rebind<Element<Type>, hn::ScalableTag<float>> d;
  [[maybe_unused]] const U32 bits = hn::BitCast(kU32, values);
  [[maybe_unused]] const U32 one = hn::Set(kU32, 1);
  if constexpr (Type == DType::Float32) {
    return values;
  } else if constexpr (Type == DType::BFloat16) {
    const U32 rounded = bits + hn::Set(kU32, 0x7FFF) + (hn::ShiftRight<16>(bits) & one);
    return hn::TruncateTo(d, hn::ShiftRight<16>(rounded));
  } else if constexpr (Type == DType::Float16) {
#if HWY_TARGET == HWY_SSSE3
    // Without F16C, Highway 1.0.3 truncates.
    const F32 magnitude = hn::Abs(values);
    const U32 size = hn::BitCast(kU32, magnitude);
    const U32 subnormal = hn::BitCast(kU32, magnitude + hn::Set(kF32, 0.5F));
    const U32 rebiased = size + hn::Set(kU32, kHalfRebias) + (hn::ShiftRight<13>(size) & one);
    const U32 normal = hn::Min(hn::ShiftRight<13>(rebiased), hn::Set(kU32, kHalfInfinity));
    const U32 half = hn::IfThenElse(size < hn::Set(kU32, kLeastNormalHalf), subnormal, normal);
    return hn::TruncateTo(d, half | hn::ShiftRight<16>(bits ^ size));
#else
    const hn::Rebind<hwy::float16_t, hn::ScalableTag<float>> halves;
    return hn::BitCast(d, hn::DemoteTo(halves, values));
#endif
  } else {
    return hn::TruncateTo(d, hn::BitCast(kU32, values + hn::Set(kF32, kRounder)));
  }
}

template <DType Type, Arrangement Shape>
void store_row(Three<const std::int16_t*> in, const Three<Mixer>& mixers, int width,
               Three<std::byte*> out) {
  constexpr int kSize = sizeof(Element<Type>);
  if (width < kBytes / 4) {
    return kNarrower.store.row[static_cast<int>(Type)][static_cast<int>(Shape)](in, mixers, width,
                                                                                out);
  }
  const VectorMixer first(mixers[0]);
  const VectorMixer second(mixers[1]);
  const VectorMixer third(mixers[2]);
  cover<kBytes / 4>(width, [&](std::ptrdiff_t x) HWY_ATTR {
    if constexpr (Shape == Arrangement::Single) {
      store(to_elements<Type>(first(load_floats(in[0] + x))), out[0] + x * kSize);
    } else {
      const Pixels pixels = load_pixels(in, x);
      const auto a = to_elements<Type>(first(pixels));
      const auto b = to_elements<Type>(second(pixels));
      const auto c = to_elements<Type>(third(pixels));
      if constexpr (Shape == Arrangement::Packed) {
        hn::StoreInterleaved3(a, b, c, hn::Rebind<Element<Type>, hn::ScalableTag<float>>(),
                              reinterpret_cast<Element<Type>*>(out[0]) + 3 * x);
      } else {
        store(a, out[0] + x * kSize);
        store(b, out[1] + x * kSize);
        store(c, out[2] + x * kSize);
      }
    }
  });
}

template <DType Type>
constexpr std::array kStoreRows{&store_row<Type, Arrangement::Planar>,
                                &store_row<Type, Arrangement::Packed>,
                                &store_row<Type, Arrangement::Single>};

constexpr StoreKernels kStore{{kStoreRows<DType::UInt8>, kStoreRows<DType::UInt16>,
                               kStoreRows<DType::Float32>, kStoreRows<DType::Float16>,
                               kStoreRows<DType::BFloat16>}};

}  // namespace
}  // namespace surereel::kernels::HWY_NAMESPACE
