// One SIMD register of the instruction set that this file is compiled for.
//
// Each set has a namespace of its own, so that the linker can never give wide code to a caller on
// a narrower path.
#pragma once

#include <cstdint>
#include <sprat/math/platform.hpp>
#include <utility>

#if defined(__AVX512F__) && defined(__AVX512DQ__) && defined(__AVX512BW__) && defined(__AVX512VL__)
#define SPRAT_INSTRUCTION_SET avx512
#define SPRAT_REGISTER_BYTES 64
#define SPRAT_INTRINSIC(name) _mm512_##name
#elif defined(__AVX2__) && defined(__FMA__)
#define SPRAT_INSTRUCTION_SET avx2
#define SPRAT_REGISTER_BYTES 32
#define SPRAT_INTRINSIC(name) _mm256_##name
#else
#define SPRAT_INSTRUCTION_SET baseline
#define SPRAT_REGISTER_BYTES 16
#endif

#if defined(SPRAT_INTRINSIC)
// GCC 12 warns about the deliberately undefined values inside its own intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

#define SPRAT_HOST_INLINE inline __attribute__((always_inline))
#define SPRAT_INLINE_LAMBDA __attribute__((always_inline))

namespace sprat::cpu::SPRAT_INSTRUCTION_SET {

template <class Scalar>
struct Registers;

template <>
struct Registers<float> {
    using Integer = std::int32_t;
    using Real = float __attribute__((vector_size(SPRAT_REGISTER_BYTES)));
    using Integers = Integer __attribute__((vector_size(SPRAT_REGISTER_BYTES)));
    using Bytes = std::uint8_t __attribute__((vector_size(SPRAT_REGISTER_BYTES / 4)));
};

template <>
struct Registers<double> {
    using Integer = std::int64_t;
    using Real = double __attribute__((vector_size(SPRAT_REGISTER_BYTES)));
    using Integers = Integer __attribute__((vector_size(SPRAT_REGISTER_BYTES)));
    using Bytes = std::uint8_t __attribute__((vector_size(SPRAT_REGISTER_BYTES / 8)));
};

template <class Scalar>
using Register = typename Registers<Scalar>::Real;
template <class Scalar>
using IntegerRegister = typename Registers<Scalar>::Integers;
template <class Scalar>
inline constexpr int register_width = SPRAT_REGISTER_BYTES / sizeof(Scalar);

#if defined(SPRAT_INTRINSIC)
#define SPRAT_FOR_BOTH_TYPES(name, ...)                 \
    if constexpr (sizeof(Scalar) == sizeof(float)) {    \
        return SPRAT_INTRINSIC(name##_ps)(__VA_ARGS__); \
    } else {                                            \
        return SPRAT_INTRINSIC(name##_pd)(__VA_ARGS__); \
    }
#endif

template <class Scalar>
SPRAT_HOST_INLINE Register<Scalar> register_sqrt(Register<Scalar> x) {
#if defined(SPRAT_INTRINSIC)
    SPRAT_FOR_BOTH_TYPES(sqrt, x)
#else
    for (int i = 0; i < register_width<Scalar>; ++i) x[i] = math::sqrt(x[i]);
    return x;
#endif
}

template <class Scalar>
SPRAT_HOST_INLINE Register<Scalar> register_multiply_add(Register<Scalar> a, Register<Scalar> b,
                                                         Register<Scalar> c) {
#if defined(SPRAT_INTRINSIC)
    SPRAT_FOR_BOTH_TYPES(fmadd, a, b, c)
#else
    if constexpr (!math::has_fma) return a * b + c;
    for (int i = 0; i < register_width<Scalar>; ++i) c[i] = math::multiply_add(a[i], b[i], c[i]);
    return c;
#endif
}

template <class Scalar>
SPRAT_HOST_INLINE Register<Scalar> register_min(Register<Scalar> a, Register<Scalar> b) {
#if defined(SPRAT_INTRINSIC)
    SPRAT_FOR_BOTH_TYPES(min, a, b)
#else
    return a < b ? a : b;
#endif
}

template <class Scalar>
SPRAT_HOST_INLINE Register<Scalar> register_max(Register<Scalar> a, Register<Scalar> b) {
#if defined(SPRAT_INTRINSIC)
    SPRAT_FOR_BOTH_TYPES(max, a, b)
#else
    return a > b ? a : b;
#endif
}

/// Bit i is set where lane i of a comparison's result is true.
template <class Scalar>
SPRAT_HOST_INLINE std::uint64_t register_bits(IntegerRegister<Scalar> mask) {
#if SPRAT_REGISTER_BYTES == 64
    if constexpr (sizeof(Scalar) == sizeof(float)) {
        return _mm512_movepi32_mask(reinterpret_cast<__m512i>(mask));
    } else {
        return _mm512_movepi64_mask(reinterpret_cast<__m512i>(mask));
    }
#elif SPRAT_REGISTER_BYTES == 32
    SPRAT_FOR_BOTH_TYPES(movemask, reinterpret_cast<Register<Scalar>>(mask))
#else
    std::uint64_t bits = 0;
    for (int i = 0; i < register_width<Scalar>; ++i) bits |= mask[i] & (1 << i);
    return bits;
#endif
}

#undef SPRAT_FOR_BOTH_TYPES

template <class Scalar, class Pattern, int... Lane>
SPRAT_HOST_INLINE Register<Scalar> shuffle_lanes(Register<Scalar> a, Register<Scalar> b,
                                                 std::integer_sequence<int, Lane...> /*unused*/) {
#if defined(__clang__)
    return __builtin_shufflevector(a, b, Pattern::source(Lane)...);
#else
    return __builtin_shuffle(
        a, b,
        IntegerRegister<Scalar>{std::integral_constant<int, Pattern::source(Lane)>::value...});
#endif
}

/// Lane i of the result is lane `Pattern::source(i)` of a followed by b.
template <class Scalar, class Pattern>
SPRAT_HOST_INLINE Register<Scalar> shuffle(Register<Scalar> a, Register<Scalar> b) {
    return shuffle_lanes<Scalar, Pattern>(
        a, b, std::make_integer_sequence<int, register_width<Scalar>>{});
}

}  // namespace sprat::cpu::SPRAT_INSTRUCTION_SET
