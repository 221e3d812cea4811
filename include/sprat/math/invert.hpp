// X = A⁻¹.
#pragma once

#include <sprat/math/cofactors.hpp>
#include <sprat/math/solve.hpp>

namespace sprat {
namespace math {

/// Inverts without scaling, and returns where that result is within the contract.
template <class T, int N>
SPRAT_INLINE MaskOf<T> invert_quickly(const Matrix<T, N>& a, Matrix<T, N>& x) {
    if constexpr (has_fma && !is_complex<T> && (N == 2 || N == 3)) {
        return invert_by_cofactors(a, x);
    } else {
        const Lu<T, N> lu(a);
        x = lu.inverse();
        return is_clearly_regular(a, lu);
    }
}

template <class T, int N>
SPRAT_INLINE Solution<T, N> invert_carefully(const Matrix<T, N>& a) {
    auto verdict = check_inputs(a);
    const Equilibrated<T, N> balanced = equilibrate(a);
    const Lu<T, N> lu(balanced.matrix);
    verdict.require(is_regular(lu), Status::singular);
    const Matrix<T, N> x = refined(balanced.matrix, lu, identity<T, N>(), lu.inverse());
    return conclude(verdict, scaled_columns(scaled_rows(x, balanced.columns), balanced.rows));
}

}  // namespace math

/// X = A⁻¹. Fails with `non_finite`, `singular` or `overflow`.
template <class T, int N, int Cols>
SPRAT_INLINE Solution<T, N> invert(const Matrix<T, N, Cols>& a) {
    static_assert(Cols == N, "invert(A) needs a square A");
    if constexpr (math::has_quick_lu<N>) {
        using math::all;
        Matrix<T, N> quick;
        const auto accepted = math::invert_quickly(a, quick);
        if (all(accepted)) return {quick, Status::ok};
        return math::merge(accepted, quick, math::invert_carefully(a));
    } else {
        return math::invert_carefully(a);
    }
}

}  // namespace sprat
