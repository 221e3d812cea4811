// The choices for speed in the one-matrix algorithms. None changes what is correct. They were
// measured on AMD's Zen 4 and Zen 5 with AVX-512, and on an H100.
#pragma once

#include <sprat/math/platform.hpp>

namespace sprat::math {

/// Beyond this size the quick screen would reject most matrices.
template <int N>
constexpr bool has_quick_lu = N <= 9;

/// Up to this size, ‖L⁻¹‖∞ ≤ 2ᴺ⁻¹ is close enough for that screen.
template <class T>
constexpr int max_crudely_bounded_size = is_complex<T> ? 4 : 8;

/// Whether a matrix of so many entries, over SIMD lanes, lives in memory and not in registers.
template <class T, int Entries>
constexpr bool is_spilled = sizeof(RealOf<T>) > sizeof(double) && Entries > 16;

/// Whether Cholesky tries a bound on the inverse before the inverse itself.
template <class T, int N>
constexpr bool bounds_inverse_first = is_spilled<T, N * N> && N > 6;

/// A GPU thread runs a loop that outgrows its instruction cache at under half speed.
#if defined(__CUDA_ARCH__)
constexpr bool prefers_short_loops = true;
#else
constexpr bool prefers_short_loops = false;
#endif

}  // namespace sprat::math
