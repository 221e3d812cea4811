// X = A⁻¹B.
#pragma once

#include <sprat/math/equilibrate.hpp>
#include <sprat/math/lu.hpp>
#include <sprat/math/verdict.hpp>

namespace sprat {
namespace math {

/// Solves without scaling, and returns where that result is within the contract.
template <class T, int N, int Cols>
SPRAT_INLINE MaskOf<T> solve_quickly(const Matrix<T, N>& a, const Matrix<T, N, Cols>& b,
                                     Matrix<T, N, Cols>& x) {
    using Real = RealOf<T>;
    const Lu<T, N> lu(a);
    x = lu.solve(b);
    const Real size = squared_norm(a) * squared_norm(x);  // Bounds the intermediate values.
    return is_clearly_regular(a, lu) && size > Real(Limits<T>::tiny) &&
           size < Real(Limits<T>::huge);
}

template <class T, int N, int Cols>
SPRAT_INLINE Solution<T, N, Cols> solve_carefully(const Matrix<T, N>& a,
                                                  const Matrix<T, N, Cols>& b) {
    auto verdict = check_inputs(a, b);
    const Equilibrated<T, N> balanced = equilibrate(a);
    const Lu<T, N> lu(balanced.matrix);
    verdict.require(is_regular(lu), Status::singular);
    // A tiny B is lifted clear of underflow.
    const Matrix<T, N, Cols> right = scaled_rows(b, balanced.rows);
    const RealOf<T> lift = normalizer(min(largest_magnitude(right), RealOf<T>(1)));
    const Matrix<T, N, Cols> lifted = right * lift;
    return conclude(verdict, scaled_rows(refined(balanced.matrix, lu, lifted, lu.solve(lifted)),
                                         balanced.columns * inverse_power_of_two(lift)));
}

/// The quick answer where it was accepted, the careful one elsewhere.
template <class T, int Rows, int Cols>
SPRAT_INLINE Solution<T, Rows, Cols> merge(const MaskOf<T>& accepted,
                                           const Matrix<T, Rows, Cols>& quick,
                                           const Solution<T, Rows, Cols>& careful) {
    return {select(accepted, quick, careful.x),
            select(accepted, StatusOf<T>(Status::ok), careful.status)};
}

}  // namespace math

/// X = A⁻¹B by pivoted LU, for a matrix or a vector B. Fails with `non_finite`, `singular` or
/// `overflow`.
template <class T, int N, int ACols, int BRows, int Cols>
SPRAT_INLINE Solution<T, N, Cols> invert_multiply(const Matrix<T, N, ACols>& a,
                                                  const Matrix<T, BRows, Cols>& b) {
    static_assert(ACols == N && BRows == N,
                  "invert_multiply(A, B) needs a square A and as many rows in B");
    if constexpr (math::has_quick_lu<N>) {
        using math::all;
        Matrix<T, N, Cols> quick;
        const auto accepted = math::solve_quickly(a, b, quick);
        if (all(accepted)) return {quick, Status::ok};
        return math::merge(accepted, quick, math::solve_carefully(a, b));
    } else {
        return math::solve_carefully(a, b);
    }
}

}  // namespace sprat
