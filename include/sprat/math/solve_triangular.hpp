// X = T⁻¹B for triangular T, by substitution: xᵢ = (bᵢ − Σ tᵢⱼxⱼ) / tᵢᵢ. That is exact for a T
// within n·ε of each entry, so only a zero on the diagonal makes it singular (Higham, "Accuracy and
// Stability of Numerical Algorithms", 2002, theorem 8.5). Each row is first scaled by a power of
// two to about a unit diagonal, which keeps the products in range in any units.
#pragma once

#include <sprat/math/equilibrate.hpp>
#include <sprat/math/verdict.hpp>

namespace sprat {

/// Which triangle of a matrix to solve with, and whether with its adjoint instead.
struct Triangle {
    bool is_upper = false;
    bool is_adjoint = false;

    SPRAT_INLINE static Triangle lower() { return {false, false}; }
    SPRAT_INLINE static Triangle upper() { return {true, false}; }
    SPRAT_INLINE Triangle adjoint() const { return {is_upper, !is_adjoint}; }

    /// Whether the matrix to solve with is lower triangular.
    SPRAT_INLINE bool goes_forward() const { return is_upper == is_adjoint; }
};

namespace math {

template <bool IsForward, class T, int N, int Cols>
SPRAT_INLINE Verdict<RealOf<T>> substitute(const Matrix<T, N>& a, bool is_adjoint,
                                           const Matrix<T, N, Cols>& b, Matrix<T, N, Cols>& x) {
    using Real = RealOf<T>;
    Verdict<Real> verdict = check_inputs(b);
    Real zero(0);  // NaN if the triangle is not finite.
    Real least(Limits<T>::infinity);
    SPRAT_UNROLL
    for (int step = 0; step < N; ++step) {
        const int i = IsForward ? step : N - 1 - step;
        const T diagonal = is_adjoint ? conjugate(a(i, i)) : a(i, i);
        const Real scale = normalizer(rough_magnitude(diagonal));
        const T inverse = reciprocal(diagonal * scale);
        zero = add_real_product(diagonal, literal<T>(0), zero);
        least = min(least, rough_magnitude(diagonal));
        Vector<T, Cols> row;
        SPRAT_UNROLL_INNER
        for (int c = 0; c < Cols; ++c) row[c] = b(i, c) * scale;
        SPRAT_UNROLL
        for (int j = IsForward ? 0 : i + 1; j < (IsForward ? i : N); ++j) {
            const T entry = is_adjoint ? conjugate(a(j, i)) : a(i, j);
            zero = add_real_product(entry, literal<T>(0), zero);
            SPRAT_UNROLL_INNER
            for (int c = 0; c < Cols; ++c) row[c] = multiply_add(entry * -scale, x(j, c), row[c]);
        }
        SPRAT_UNROLL_INNER
        for (int c = 0; c < Cols; ++c) x(i, c) = row[c] * inverse;
    }
    verdict.require(zero == Real(0), Status::non_finite);
    verdict.require(least > Real(0), Status::singular);
    verdict.require(is_finite(x), Status::overflow);
    return verdict;
}

/// Sets `x` even where it fails.
template <class T, int N, int Cols>
SPRAT_INLINE Verdict<RealOf<T>> solve_into(const Matrix<T, N>& a, const Matrix<T, N, Cols>& b,
                                           Triangle triangle, Matrix<T, N, Cols>& x) {
    return triangle.goes_forward() ? substitute<true>(a, triangle.is_adjoint, b, x)
                                   : substitute<false>(a, triangle.is_adjoint, b, x);
}

}  // namespace math

/// X = T⁻¹B or T⁻ᴴB, where T is one triangle of A. The rest of A is ignored. Fails with
/// `non_finite`, with `singular` at a zero on the diagonal, or with `overflow`.
template <class T, int N, int ACols, int BRows, int Cols>
SPRAT_INLINE Solution<T, N, Cols> solve_triangular(const Matrix<T, N, ACols>& a,
                                                   const Matrix<T, BRows, Cols>& b,
                                                   Triangle triangle = {}) {
    static_assert(ACols == N && BRows == N,
                  "solve_triangular(A, B) needs a square A and as many rows in B");
    Matrix<T, N, Cols> x;
    const auto verdict = math::solve_into(a, b, triangle, x);
    return {verdict.or_nan(x), verdict.status()};
}

}  // namespace sprat
