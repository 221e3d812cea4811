// All that the mathematics needs from a compiler: C++, CUDA or C++ for OpenCL.
//
// Algorithms are templates over a lane type: a float or a double here, a SIMD pack on the CPU.
// A pack supplies its own `LaneTraits` and overloads of the functions below. Templates take lanes
// by value: from a reference, OpenCL would deduce a type with an address space.
#pragma once

#include <sprat/math/status.hpp>

#if defined(__CUDACC__)
#define SPRAT_INLINE __host__ __device__ __forceinline__
#else
#define SPRAT_INLINE inline __attribute__((always_inline))
#endif

#if defined(__CUDA_ARCH__) || (defined(__clang__) && !defined(__CUDACC__))
#define SPRAT_UNROLL_INNER _Pragma("unroll")
#else
#define SPRAT_UNROLL_INNER _Pragma("GCC unroll 64")
#endif
#if defined(__CUDA_ARCH__)
#define SPRAT_ROLLED _Pragma("unroll 1")
#else
#define SPRAT_ROLLED
#endif
#if defined(__NVCC__)
#pragma nv_diag_suppress 1675  // nvcc does not know GCC's pragma, but passes it on.
#endif

// Matrices stay in registers only if every loop is unrolled and every call inlined. For those that
// would not fit there anyway, the library's build asks for compact code, which saves most of the
// compile time: only innermost loops are unrolled, and the large steps of algorithms are shared
// between operations. nvcc needs that build's flags to compile it correctly.
#if defined(SPRAT_DETAIL_COMPACT) && !defined(SPRAT_DETAIL_LIBRARY_KERNELS)
#error "SPRAT_DETAIL_COMPACT is only for Sprat's own build"
#endif
#if !defined(SPRAT_DETAIL_COMPACT)
#define SPRAT_UNROLL SPRAT_UNROLL_INNER
#define SPRAT_STEP SPRAT_INLINE
#elif defined(__CUDACC__)
#define SPRAT_UNROLL _Pragma("unroll 1")
#define SPRAT_STEP __host__ __device__ __noinline__
#else
#define SPRAT_UNROLL
#define SPRAT_STEP __attribute__((noinline))
#endif

// SPRAT_MATH(name) is the platform's function for a double, SPRAT_MATH_FLOAT(name) for a float.
#if defined(__OPENCL_CPP_VERSION__)
#define SPRAT_MATH(name) ::name
#define SPRAT_MATH_FLOAT(name) ::name
#elif defined(__CUDA_ARCH__)
#define SPRAT_MATH(name) ::name
#define SPRAT_MATH_FLOAT(name) ::name##f
#else
#define SPRAT_MATH(name) __builtin_##name
#define SPRAT_MATH_FLOAT(name) __builtin_##name##f
#endif

namespace sprat::math {

#if defined(__CUDA_ARCH__) || defined(__OPENCL_CPP_VERSION__) || defined(__FMA__) || \
    defined(__ARM_FEATURE_FMA)
/// Whether `multiply_add` rounds once.
constexpr bool has_fma = true;
#else
constexpr bool has_fma = false;
#endif

#if defined(SPRAT_DETAIL_COMPACT)
constexpr bool is_compact_code = true;
#else
constexpr bool is_compact_code = false;
#endif

/// False where the compiler may assume away NaN and infinity or reorder sums.
template <class T>
constexpr bool keeps_ieee_rules =
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
    false;
#else
    true;
#endif

#if defined(__NVCC__) && defined(__CUDA_ARCH__) && !defined(SPRAT_DETAIL_LIBRARY_KERNELS)
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" __device__ int __nvvm_reflect(const char*);
/// No macro shows nvcc's --use_fast_math, but its optimiser knows. The assembler then stops at an
/// instruction whose name is the message.
SPRAT_INLINE void refuse_fast_math() {
    if (__nvvm_reflect("__CUDA_FTZ") != 0 && __nvvm_reflect("__CUDA_PREC_DIV") == 0)
        asm volatile("Sprat_cannot_detect_failures_under_use_fast_math;");
}
#else
SPRAT_INLINE void refuse_fast_math() {}
#endif

template <class T>
struct LaneTraits {
    using Scalar = T;
    using Real = T;
    static constexpr bool is_complex = false;
    using Mask = bool;
    using Status = sprat::Status;
};

template <class T>
using ScalarOf = typename LaneTraits<T>::Scalar;
template <class T>
using RealOf = typename LaneTraits<T>::Real;
template <class T>
constexpr bool is_complex = LaneTraits<T>::is_complex;
template <class T>
using MaskOf = typename LaneTraits<T>::Mask;
template <class T>
using StatusOf = typename LaneTraits<T>::Status;

template <class Scalar>
struct ScalarLimits;

template <>
struct ScalarLimits<float> {
    static constexpr int fraction_bits = 23;
    using Bits = unsigned int;
    static constexpr Bits exponent_bits = 0x7f800000U;
    static constexpr float epsilon = 0x1p-23F;
    static constexpr float tiny = 0x1p-126F;       ///< The smallest normal number.
    static constexpr float huge = 0x1p126F;        ///< 1 / tiny.
    static constexpr float square_safe = 0x1p60F;  ///< Sums of squares up to here stay finite.
    static constexpr float cube_safe = 0x1p30F;    ///< The square root of `square_safe`.
    static constexpr float infinity = __builtin_huge_valf();
    static constexpr float nan = __builtin_nanf("");
};

template <>
struct ScalarLimits<double> {
    static constexpr int fraction_bits = 52;
    using Bits = decltype(0x7ff0000000000000U);
    static constexpr Bits exponent_bits = 0x7ff0000000000000U;
    static constexpr double epsilon = 0x1p-52;
    static constexpr double tiny = 0x1p-1022;
    static constexpr double huge = 0x1p1022;
    static constexpr double square_safe = 0x1p500;
    static constexpr double cube_safe = 0x1p250;
    static constexpr double infinity = __builtin_huge_val();
    static constexpr double nan = __builtin_nan("");
};

template <class T>
using Limits = ScalarLimits<ScalarOf<T>>;

template <class To, class From>
SPRAT_INLINE To bit_cast(From from) {
#if defined(__OPENCL_CPP_VERSION__)
    return __builtin_astype(from, To);
#else
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
#endif
}

SPRAT_INLINE float abs(float x) { return SPRAT_MATH_FLOAT(fabs)(x); }
SPRAT_INLINE double abs(double x) { return SPRAT_MATH(fabs)(x); }
SPRAT_INLINE float sqrt(float x) { return SPRAT_MATH_FLOAT(sqrt)(x); }
SPRAT_INLINE double sqrt(double x) { return SPRAT_MATH(sqrt)(x); }
SPRAT_INLINE float copy_sign(float x, float sign) { return SPRAT_MATH_FLOAT(copysign)(x, sign); }
SPRAT_INLINE double copy_sign(double x, double sign) { return SPRAT_MATH(copysign)(x, sign); }

SPRAT_INLINE float exp(float x) { return SPRAT_MATH_FLOAT(exp)(x); }
SPRAT_INLINE double exp(double x) { return SPRAT_MATH(exp)(x); }
SPRAT_INLINE float log(float x) { return SPRAT_MATH_FLOAT(log)(x); }
SPRAT_INLINE double log(double x) { return SPRAT_MATH(log)(x); }
SPRAT_INLINE float sin(float x) { return SPRAT_MATH_FLOAT(sin)(x); }
SPRAT_INLINE double sin(double x) { return SPRAT_MATH(sin)(x); }
SPRAT_INLINE float cos(float x) { return SPRAT_MATH_FLOAT(cos)(x); }
SPRAT_INLINE double cos(double x) { return SPRAT_MATH(cos)(x); }

/// a·b + c.
SPRAT_INLINE float multiply_add(float a, float b, float c) {
    return has_fma ? SPRAT_MATH_FLOAT(fma)(a, b, c) : a * b + c;
}
SPRAT_INLINE double multiply_add(double a, double b, double c) {
    return has_fma ? SPRAT_MATH(fma)(a, b, c) : a * b + c;
}

// `inverse_sqrt` is good to two units in the last place. `min` and `max` of a NaN may give either
// argument.
#if defined(__CUDA_ARCH__)
SPRAT_INLINE float inverse_sqrt(float x) { return ::rsqrtf(x); }
SPRAT_INLINE double inverse_sqrt(double x) { return ::rsqrt(x); }
SPRAT_INLINE float min(float a, float b) { return ::fminf(a, b); }
SPRAT_INLINE float max(float a, float b) { return ::fmaxf(a, b); }
#else
SPRAT_INLINE float inverse_sqrt(float x) { return 1 / sqrt(x); }
SPRAT_INLINE double inverse_sqrt(double x) { return 1 / sqrt(x); }
SPRAT_INLINE float min(float a, float b) { return a < b ? a : b; }
SPRAT_INLINE float max(float a, float b) { return a > b ? a : b; }
#endif
SPRAT_INLINE double min(double a, double b) { return a < b ? a : b; }
SPRAT_INLINE double max(double a, double b) { return a > b ? a : b; }

// A pack has these as members. The names that a user's formula finds for it are `sprat::min` and
// `sprat::max`, which keep NaN.
template <template <class, int> class Pack, class Scalar, int Depth>
SPRAT_INLINE Pack<Scalar, Depth> min(Pack<Scalar, Depth> a, Pack<Scalar, Depth> b) {
    return a.or_less(b);
}
template <template <class, int> class Pack, class Scalar, int Depth>
SPRAT_INLINE Pack<Scalar, Depth> max(Pack<Scalar, Depth> a, Pack<Scalar, Depth> b) {
    return a.or_more(b);
}

/// 2^−⌊log₂|x|⌋, for |x| from `tiny` to `huge`: it takes the exponent's bits from twice the bias.
SPRAT_INLINE float inverse_power_of_two(float x) {
    constexpr auto mask = Limits<float>::exponent_bits;
    return bit_cast<float>((mask & (mask - 1)) - (bit_cast<Limits<float>::Bits>(x) & mask));
}
SPRAT_INLINE double inverse_power_of_two(double x) {
    constexpr auto mask = Limits<double>::exponent_bits;
    return bit_cast<double>((mask & (mask - 1)) - (bit_cast<Limits<double>::Bits>(x) & mask));
}

/// A power of two near 1/√x, for a positive, normal float or double.
template <class Scalar>
SPRAT_INLINE Scalar inverse_root_power_of_two(Scalar x) {
    constexpr auto mask = Limits<Scalar>::exponent_bits;
    constexpr auto bias = mask >> 1 & mask;
    return bit_cast<Scalar>((bias + bias / 2 - bit_cast<typename Limits<Scalar>::Bits>(x) / 2) &
                            mask);
}

/// ⌊log₂|x|⌋, for normal x.
SPRAT_INLINE float binary_exponent(float x) {
    return static_cast<float>(static_cast<int>(bit_cast<Limits<float>::Bits>(x) >> 23 & 255) - 127);
}
SPRAT_INLINE double binary_exponent(double x) {
    return static_cast<int>(bit_cast<Limits<double>::Bits>(x) >> 52 & 2047) - 1023;
}

SPRAT_INLINE float select(bool condition, float a, float b) { return condition ? a : b; }
SPRAT_INLINE double select(bool condition, double a, double b) { return condition ? a : b; }
SPRAT_INLINE Status select(bool condition, Status a, Status b) { return condition ? a : b; }
SPRAT_INLINE bool any(bool condition) { return condition; }
SPRAT_INLINE bool all(bool condition) { return condition; }

}  // namespace sprat::math
