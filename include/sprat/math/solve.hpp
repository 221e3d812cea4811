// X = A⁻¹B.
#pragma once

#include <sprat/math/equilibrate.hpp>
#include <sprat/math/lu.hpp>
#include <sprat/math/verdict.hpp>

namespace sprat {

template <class T, int Rows, int Cols = Rows>
struct Solution {
    Matrix<T, Rows, Cols> x;
    math::StatusOf<T> status;
};

namespace math {

/// Whether rounding cannot account for the determinant of these factors.
template <class T, int N>
SPRAT_INLINE MaskOf<T> is_regular(const Lu<T, N>& lu) {
    return lu.determinant_sensitivity() < T(ScalarOf<T>(0.25) / Limits<T>::epsilon);
}

/// Solves without scaling, and returns where that result is within the contract.
template <class T, int N, int Cols>
SPRAT_INLINE MaskOf<T> solve_quickly(const Matrix<T, N>& a, const Matrix<T, N, Cols>& b,
                                     Matrix<T, N, Cols>& x) {
    const Lu<T, N> lu(a);
    x = lu.solve(b);
    const T size = dot(a, a) * dot(x, x);  // Bounds every intermediate value from both sides.
    return is_clearly_regular(a, lu) && size > T(Limits<T>::tiny) && size < T(Limits<T>::huge);
}

template <class T, int N, int Cols>
SPRAT_INLINE StatusOf<T> solve_carefully(const Matrix<T, N>& a, const Matrix<T, N, Cols>& b,
                                         Matrix<T, N, Cols>& x) {
    const Equilibrated<T, N> balanced = equilibrate(a);
    const Lu<T, N> lu(balanced.matrix);
    const auto result = scaled_rows(lu.solve(scaled_rows(b, balanced.rows)), balanced.columns);

    Verdict<T> verdict;
    verdict.require(is_finite(a) && is_finite(b), Status::non_finite);
    verdict.require(is_regular(lu), Status::singular);
    verdict.require(is_finite(result), Status::overflow);
    x = verdict.or_nan(result);
    return verdict.status();
}

/// The quick answer where it was accepted, the careful one elsewhere.
template <class T, int Rows, int Cols>
SPRAT_INLINE Solution<T, Rows, Cols> merge(const MaskOf<T>& accepted,
                                           const Solution<T, Rows, Cols>& quick,
                                           const Solution<T, Rows, Cols>& careful) {
    return {select(accepted, quick.x, careful.x), select(accepted, quick.status, careful.status)};
}

}  // namespace math

/// X = A⁻¹B by pivoted LU, for a matrix or a vector B. A failed item gets NaN and the status
/// `non_finite`, `singular` or `overflow`.
template <class T, int N, int Cols>
SPRAT_INLINE Solution<T, N, Cols> invert_multiply(const Matrix<T, N>& a,
                                                  const Matrix<T, N, Cols>& b) {
    Solution<T, N, Cols> quick;
    quick.status = Status::ok;
    const auto accepted = math::solve_quickly(a, b, quick.x);
    using math::all;
    if (all(accepted)) return quick;
    Solution<T, N, Cols> careful;
    careful.status = math::solve_carefully(a, b, careful.x);
    return math::merge(accepted, quick, careful);
}

}  // namespace sprat
