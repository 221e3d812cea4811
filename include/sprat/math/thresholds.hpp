// Where a matrix counts as singular. Lanes and teams share these limits.
//
// Computed factors are exact for some A + E with |E| ≤ c·ε·|L||U| (Higham, "Accuracy and Stability
// of Numerical Algorithms", 2002, theorem 9.3). If A is singular, then det LU is all error, so to
// first order Σ|E|ᵢⱼ·|(LU)⁻¹|ⱼᵢ ≥ 1. Every limit is that inequality, with a margin for c.
#pragma once

#include <sprat/math/complex.hpp>

namespace sprat::math {

/// Of Σ(|L||U|)ᵢⱼ·|(LU)⁻¹|ⱼᵢ, which no scaling of rows or columns changes. The margin is 8, and
/// three times that for complex entries, whose products round more and whose magnitudes are rough.
template <class T>
constexpr ScalarOf<T> max_determinant_sensitivity =
    (is_complex<T> ? 0.04F : 0.125F) / Limits<T>::epsilon;

/// The same for LLᴴ with about a unit diagonal, where |E| ≤ c·ε and the sum is about trace(A⁻¹).
/// The margin is 8, times 4 since scaling by powers of two leaves a diagonal of up to 4.
template <class T>
constexpr ScalarOf<T> max_inverse_trace = 1 / (32 * Limits<T>::epsilon);

/// By Cauchy and Schwarz, the sum is at most √n·‖L‖·‖(LU)⁻¹‖ if no entry of U is over one. Below
/// this, it need not be computed.
template <class T>
constexpr ScalarOf<T> max_clear_condition = 0.1 / Limits<T>::epsilon;

/// A matrix of worse condition may be in mixed units, and is scaled before its pivots are chosen.
/// It is 1/√ε for doubles, so unscaled pivoting leaves at least half of their digits.
template <class T>
constexpr ScalarOf<T> max_unscaled_condition = 1 << 26;

/// The most that a quick method, which does not scale, accepts of ‖A‖ times its bound on the
/// inverse. `margin` covers what that bound leaves out.
template <class T>
SPRAT_INLINE constexpr ScalarOf<T> max_quick_condition(int margin) {
    const ScalarOf<T> singular_above = 1 / (Limits<T>::epsilon * margin);
    return singular_above < max_unscaled_condition<T> ? singular_above : max_unscaled_condition<T>;
}

/// Gauss-Jordan has the whole inverse, and limits its factors' growth by itself.
constexpr int gauss_jordan_margin = 100;

/// Within `margin`·ε of the terms that make it up, a number is taken for rounding error. An
/// eigenvalue of an n×n matrix has a margin of n times this.
constexpr int rounding_margin = 4;

/// A covariance is in mixed units if its pivots span more than this. Otherwise an error of n·ε
/// times its largest eigenvalue is under 1% of its smallest, even for 64×64 floats.
constexpr int max_even_span = 1024;
/// Teams look at the pivots only if the diagonal spans more than this.
constexpr int min_graded_span = 32;

}  // namespace sprat::math
