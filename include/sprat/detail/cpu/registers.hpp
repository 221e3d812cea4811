// One SIMD register of the instruction set that this file is compiled for.
//
// Each set has a namespace of its own, so that the linker can never give wide code to a caller on
// a narrower path. The library's kernels have yet others, so that it can never replace their code
// with a user's, which was compiled with other flags.
#pragma once

#include <cstdint>
#include <sprat/math/platform.hpp>
#include <utility>

#if defined(SPRAT_DETAIL_LIBRARY_KERNELS)
#define SPRAT_OWN_NAME(set) library_##set
#else
#define SPRAT_OWN_NAME(set) set
#endif

#if defined(__AVX512F__) && defined(__AVX512DQ__) && defined(__AVX512BW__) && defined(__AVX512VL__)
#define SPRAT_INSTRUCTION_SET SPRAT_OWN_NAME(avx512)
#define SPRAT_REGISTER_BYTES 64
#define SPRAT_INTRINSIC(name) _mm512_##name
#define SPRAT_VECTOR_FLOAT(name) _ZGVeN16v_##name##f
#define SPRAT_VECTOR_DOUBLE(name) _ZGVeN8v_##name
#elif defined(__AVX2__) && defined(__FMA__)
#define SPRAT_INSTRUCTION_SET SPRAT_OWN_NAME(avx2)
#define SPRAT_REGISTER_BYTES 32
#define SPRAT_INTRINSIC(name) _mm256_##name
#define SPRAT_VECTOR_FLOAT(name) _ZGVdN8v_##name##f
#define SPRAT_VECTOR_DOUBLE(name) _ZGVdN4v_##name
#else
#define SPRAT_INSTRUCTION_SET SPRAT_OWN_NAME(baseline)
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

namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET {

template <class Scalar>
struct Registers;

template <>
struct Registers<float> {
    using Integer = std::int32_t;
    using Real = float __attribute__((vector_size(SPRAT_REGISTER_BYTES)));
    using Integers = Integer __attribute__((vector_size(SPRAT_REGISTER_BYTES)));
    using Bytes = std::uint8_t __attribute__((vector_size(SPRAT_REGISTER_BYTES / 4)));
    struct __attribute__((packed)) Unaligned {
        Real value;
    };
};

template <>
struct Registers<double> {
    using Integer = std::int64_t;
    using Real = double __attribute__((vector_size(SPRAT_REGISTER_BYTES)));
    using Integers = Integer __attribute__((vector_size(SPRAT_REGISTER_BYTES)));
    using Bytes = std::uint8_t __attribute__((vector_size(SPRAT_REGISTER_BYTES / 8)));
    struct __attribute__((packed)) Unaligned {
        Real value;
    };
};

template <class Scalar>
using Register = typename Registers<Scalar>::Real;
template <class Scalar>
using IntegerRegister = typename Registers<Scalar>::Integers;
template <class Scalar>
inline constexpr int register_width = SPRAT_REGISTER_BYTES / sizeof(Scalar);

/// nvcc refuses `reinterpret_cast` between vector types.
template <class To, class From>
SPRAT_HOST_INLINE To register_cast(From bits) {
    return (To)bits;  // NOLINT(modernize-avoid-c-style-cast)
}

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
    if constexpr (math::has_fma) {
        for (int i = 0; i < register_width<Scalar>; ++i)
            c[i] = math::multiply_add(a[i], b[i], c[i]);
        return c;
    } else {
        return a * b + c;
    }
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

// glibc's libmvec has these functions for whole registers.
#if defined(SPRAT_VECTOR_FLOAT) && defined(__GLIBC__)
#define SPRAT_ELEMENTARY(name)                                               \
    extern "C" Register<float> SPRAT_VECTOR_FLOAT(name)(Register<float>);    \
    extern "C" Register<double> SPRAT_VECTOR_DOUBLE(name)(Register<double>); \
    SPRAT_HOST_INLINE Register<float> register_##name(Register<float> x) {   \
        return SPRAT_VECTOR_FLOAT(name)(x);                                  \
    }                                                                        \
    SPRAT_HOST_INLINE Register<double> register_##name(Register<double> x) { \
        return SPRAT_VECTOR_DOUBLE(name)(x);                                 \
    }
#else
#define SPRAT_ELEMENTARY(name)                                                         \
    template <class Real>                                                              \
    SPRAT_HOST_INLINE Real register_##name(Real x) {                                   \
        for (unsigned i = 0; i < sizeof x / sizeof x[0]; ++i) x[i] = math::name(x[i]); \
        return x;                                                                      \
    }
#endif
SPRAT_ELEMENTARY(exp)
SPRAT_ELEMENTARY(log)
SPRAT_ELEMENTARY(sin)
SPRAT_ELEMENTARY(cos)
#undef SPRAT_ELEMENTARY

/// The lanes of x as doubles, added in pairs if there are twice as many.
template <class Scalar>
SPRAT_HOST_INLINE Register<double> register_widen(Register<Scalar> x) {
    if constexpr (sizeof(Scalar) == sizeof(double)) {
        return x;
    } else {
#if SPRAT_REGISTER_BYTES == 64
        return _mm512_cvtps_pd(_mm512_castps512_ps256(x)) +
               _mm512_cvtps_pd(_mm512_extractf32x8_ps(x, 1));
#elif SPRAT_REGISTER_BYTES == 32
        return _mm256_cvtps_pd(_mm256_castps256_ps128(x)) +
               _mm256_cvtps_pd(_mm256_extractf128_ps(x, 1));
#else
        return Register<double>{x[0], x[1]} + Register<double>{x[2], x[3]};
#endif
    }
}

template <class Scalar, int... Lane>
SPRAT_HOST_INLINE IntegerRegister<Scalar> lane_numbers(
    std::integer_sequence<int, Lane...> /*unused*/) {
    return IntegerRegister<Scalar>{Lane...};
}

/// 0, 1, 2 and so on.
template <class Scalar>
SPRAT_HOST_INLINE IntegerRegister<Scalar> register_lanes() {
    return lane_numbers<Scalar>(std::make_integer_sequence<int, register_width<Scalar>>{});
}

/// Reads only the lanes before `count`, which may be any number. The others are zero.
template <class Scalar>
SPRAT_HOST_INLINE Register<Scalar> register_load_first(const Scalar* from, int count) {
    Register<Scalar> result{};
    if (count >= register_width<Scalar>) {
        __builtin_memcpy(&result, from, sizeof result);
    } else if (count > 0) {
#if SPRAT_REGISTER_BYTES == 64
        SPRAT_FOR_BOTH_TYPES(maskz_loadu, (1U << count) - 1, from)
#elif SPRAT_REGISTER_BYTES == 32
        SPRAT_FOR_BOTH_TYPES(maskload, from,
                             register_cast<__m256i>(register_lanes<Scalar>() < count))
#else
        SPRAT_UNROLL_INNER
        for (int i = 0; i < register_width<Scalar> - 1; ++i) result[i] = i < count ? from[i] : 0;
#endif
    }
    return result;
}

/// Writes only the lanes before `count`, which may be any number.
template <class Scalar>
SPRAT_HOST_INLINE void register_store_first(Scalar* to, Register<Scalar> x, int count) {
    if (count >= register_width<Scalar>) {
        __builtin_memcpy(to, &x, sizeof x);
    } else if (count > 0) {
#if SPRAT_REGISTER_BYTES == 64
        SPRAT_FOR_BOTH_TYPES(mask_storeu, to, (1U << count) - 1, x)
#else
        // AVX2's masked store is very slow on AMD processors.
        const auto* const from = reinterpret_cast<const Scalar*>(&x);
        SPRAT_UNROLL_INNER
        for (int piece = register_width<Scalar> / 2; piece > 0; piece /= 2) {
            const int done = count & -(2 * piece);
            if ((count & piece) != 0)
                __builtin_memcpy(to + done, from + done, piece * sizeof(Scalar));
        }
#endif
    }
}

/// Lane i is `line[places[i]]`, where every place is below `size`. It may read up to the next even
/// number of registers.
template <class Scalar>
SPRAT_HOST_INLINE Register<Scalar> register_pick(const Scalar* line, [[maybe_unused]] int size,
                                                 IntegerRegister<Scalar> places) {
    Register<Scalar> result{};
#if SPRAT_REGISTER_BYTES == 64
    const auto of_pair = [=](const Scalar* pair) SPRAT_INLINE_LAMBDA -> Register<Scalar> {
        Register<Scalar> halves[2];
        __builtin_memcpy(&halves[0], pair, sizeof halves[0]);
        __builtin_memcpy(&halves[1], pair + register_width<Scalar>, sizeof halves[1]);
        SPRAT_FOR_BOTH_TYPES(permutex2var, halves[0], register_cast<__m512i>(places), halves[1])
    };
    for (int first = 0; first < size; first += 2 * register_width<Scalar>)
        result = places >= first ? of_pair(line + first) : result;
#else
    SPRAT_UNROLL_INNER
    for (int i = 0; i < register_width<Scalar>; ++i) result[i] = line[places[i]];
#endif
    return result;
}

/// Bit i is set where lane i of a comparison's result is true.
template <class Scalar>
SPRAT_HOST_INLINE std::uint64_t register_bits(IntegerRegister<Scalar> mask) {
#if SPRAT_REGISTER_BYTES == 64
    if constexpr (sizeof(Scalar) == sizeof(float)) {
        return _mm512_movepi32_mask(register_cast<__m512i>(mask));
    } else {
        return _mm512_movepi64_mask(register_cast<__m512i>(mask));
    }
#elif SPRAT_REGISTER_BYTES == 32
    SPRAT_FOR_BOTH_TYPES(movemask, register_cast<Register<Scalar>>(mask))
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

}  // namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET
