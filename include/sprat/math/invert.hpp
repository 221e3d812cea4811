// X = A⁻¹.
#pragma once

#include <sprat/math/cofactors.hpp>
#include <sprat/math/solve.hpp>

namespace sprat {
namespace math {

/// Inverts without scaling, and returns where that result is within the contract.
template <class T, int N>
SPRAT_INLINE MaskOf<T> invert_quickly(const Matrix<T, N>& a, Matrix<T, N>& x) {
    if constexpr (has_fma && (N == 2 || N == 3)) {
        return invert_by_cofactors(a, x);
    } else {
        const Lu<T, N> lu(a);
        x = lu.inverse();
        return is_clearly_regular(a, lu);
    }
}

template <class T, int N>
SPRAT_INLINE StatusOf<T> invert_carefully(const Matrix<T, N>& a, Matrix<T, N>& x) {
    const Equilibrated<T, N> balanced = equilibrate(a);
    const Lu<T, N> lu(balanced.matrix);
    const auto result = scaled_columns(scaled_rows(lu.inverse(), balanced.columns), balanced.rows);

    Verdict<T> verdict;
    verdict.require(is_finite(a), Status::non_finite);
    verdict.require(is_regular(lu), Status::singular);
    verdict.require(is_finite(result), Status::overflow);
    x = verdict.or_nan(result);
    return verdict.status();
}

}  // namespace math

/// X = A⁻¹. A failed item gets NaN and the status `non_finite`, `singular` or `overflow`.
template <class T, int N>
SPRAT_INLINE Solution<T, N> invert(const Matrix<T, N>& a) {
    Solution<T, N> quick;
    quick.status = Status::ok;
    const auto accepted = math::invert_quickly(a, quick.x);
    using math::all;
    if (all(accepted)) return quick;
    Solution<T, N> careful;
    careful.status = math::invert_carefully(a, careful.x);
    return math::merge(accepted, quick, careful);
}

}  // namespace sprat
