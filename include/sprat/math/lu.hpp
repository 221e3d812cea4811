// PA = LU with partial pivoting (Golub and Van Loan, "Matrix Computations", 2013, section 3.4).
// Rows move by selects, so all lanes take the same steps.
#pragma once

#include <sprat/math/equilibrate.hpp>
#include <sprat/math/exchange.hpp>

namespace sprat::math {

/// Up to this size, the factors cannot grow enough to make a solution unstable.
constexpr int max_size_without_growth = 5;

template <class T, int N>
class Lu {
public:
    using Real = RealOf<T>;

    SPRAT_STEP explicit Lu(const Matrix<T, N>& a) : factors_(a) {
        SPRAT_UNROLL
        for (int k = 0; k < N; ++k) {
            SPRAT_UNROLL
            for (int i = k + 1; i < N; ++i) {
                swapped_(i, k) = rough_magnitude(factors_(i, k)) > rough_magnitude(factors_(k, k));
                swap_rows_where(swapped_(i, k), factors_, k, i);
            }
            inverse_pivots_[k] = reciprocal_of_any(factors_(k, k));
            SPRAT_UNROLL
            for (int i = k + 1; i < N; ++i) {
                factors_(i, k) = factors_(i, k) * inverse_pivots_[k];
                subtract_row(factors_, i, factors_(i, k), k, k + 1, N);
            }
        }
    }

    /// A⁻¹B.
    template <int Cols>
    SPRAT_STEP Matrix<T, N, Cols> solve(Matrix<T, N, Cols> b) const {
        SPRAT_UNROLL
        for (int k = 0; k < N; ++k) {
            SPRAT_UNROLL
            for (int i = k + 1; i < N; ++i) swap_rows_where(swapped_(i, k), b, k, i);
        }
        substitute<false>(b);
        return b;
    }

    /// A⁻¹.
    SPRAT_INLINE Matrix<T, N> inverse() const {
        Matrix<T, N> x = inverse_of_factors();
        SPRAT_UNROLL
        for (int k = N - 1; k >= 0; --k) {
            SPRAT_UNROLL
            for (int i = N - 1; i > k; --i) swap_columns_where(swapped_(i, k), x, k, i);
        }
        return x;
    }

    SPRAT_INLINE T pivot(int k) const { return factors_(k, k); }

    /// The determinant of P.
    SPRAT_INLINE Real parity() const {
        Real sign(1);
        SPRAT_UNROLL
        for (int i = 0; i < N * N; ++i) {
            if (i / N > i % N) sign = select(swapped_[i], -sign, sign);
        }
        return sign;
    }

    /// A cheap upper bound on ‖U⁻¹‖∞².
    SPRAT_INLINE Real squared_inverse_bound() const {
        return squared_norm(inverse_row_bounds<false>(factors_, inverse_pivots_));
    }

    /// Each row of U can be twice the one above, so only its last corner can be far larger than
    /// the same column of A.
    SPRAT_INLINE MaskOf<T> has_grown(const Matrix<T, N>& a) const {
        MaskOf<T> result(false);
        SPRAT_UNROLL
        for (int j = max_size_without_growth; j < N; ++j) {
            Real before(0);
            Real after(0);
            SPRAT_UNROLL_INNER
            for (int i = 0; i < N; ++i) before = max(before, rough_magnitude(a(i, j)));
            SPRAT_UNROLL
            for (int i = max_size_without_growth - 1; i <= j; ++i)
                after = max(after, rough_magnitude(factors_(i, j)));
            result = result || after > before * Real(12);
        }
        return result;
    }

    /// A cheap upper bound on ‖L⁻¹‖∞.
    SPRAT_INLINE Real lower_inverse_bound() const {
        return largest_magnitude(inverse_row_bounds<true>(factors_, filled<Real, N, 1>(Real(1))));
    }

    /// Σ(|L||U|)ᵢⱼ·|(LU)⁻¹|ⱼᵢ: how much rounding in the factors can change the determinant, in
    /// units of ε·det. Scaling rows or columns does not change it.
    SPRAT_STEP Real determinant_sensitivity() const {
        const Matrix<T, N> x = inverse_of_factors();
        Real total(0);
        SPRAT_UNROLL
        for (int i = 0; i < N; ++i) {
            SPRAT_UNROLL
            for (int j = 0; j < N; ++j) {
                Real weight = i <= j ? rough_magnitude(factors_(i, j)) : Real(0);
                SPRAT_UNROLL_INNER
                for (int k = 0; k < N; ++k) {
                    if (k < i && k <= j) {
                        weight = multiply_add(rough_magnitude(factors_(i, k)),
                                              rough_magnitude(factors_(k, j)), weight);
                    }
                }
                total = multiply_add(weight, rough_magnitude(x(j, i)), total);
            }
        }
        return total;
    }

private:
    /// Row `target` -= factor · row `source`, over the columns [begin, end).
    template <int Cols>
    SPRAT_INLINE static void subtract_row(Matrix<T, N, Cols>& a, int target, T factor, int source,
                                          int begin, int end) {
        SPRAT_UNROLL_INNER
        for (int j = 0; j < Cols; ++j) {
            if (j >= begin && j < end) {
                a(target, j) = multiply_add(-factor, a(source, j), a(target, j));
            }
        }
    }

    template <bool IsLowerTriangular, int Cols>
    SPRAT_INLINE void substitute(Matrix<T, N, Cols>& b) const {
        SPRAT_UNROLL
        for (int k = 0; k < N; ++k) {
            SPRAT_UNROLL
            for (int i = k + 1; i < N; ++i) {
                subtract_row(b, i, factors_(i, k), k, 0, IsLowerTriangular ? k + 1 : Cols);
            }
        }
        SPRAT_UNROLL
        for (int k = N - 1; k >= 0; --k) {
            SPRAT_UNROLL_INNER
            for (int j = 0; j < Cols; ++j) b(k, j) = b(k, j) * inverse_pivots_[k];
            SPRAT_UNROLL
            for (int i = 0; i < k; ++i) subtract_row(b, i, factors_(i, k), k, 0, Cols);
        }
    }

    SPRAT_STEP Matrix<T, N> inverse_of_factors() const {
        Matrix<T, N> x = identity<T, N>();
        substitute<true>(x);
        return x;
    }

    Matrix<T, N> factors_;  // L below the diagonal, U on and above it.
    Vector<T, N> inverse_pivots_;
    Matrix<MaskOf<T>, N> swapped_;  // (i, k): whether step k exchanged rows k and i.
};

/// Whether the factors of `a` show it to be far from singular, and that pivoting on its raw entries
/// was safe. False if `a` is not finite.
template <class T, int N>
SPRAT_INLINE MaskOf<T> is_clearly_regular(const Matrix<T, N>& a, const Lu<T, N>& lu) {
    // A singular matrix has ‖U⁻¹‖·‖L⁻¹‖·‖rounding in LU‖ ≥ 1.
    constexpr bool is_small = N <= max_crudely_bounded_size<T>;
    constexpr auto limit =
        max_quick_condition<T>((is_complex<T> ? 16 : 4) * N * (is_small ? 1 << N : 2));
    RealOf<T> squared_condition = lu.squared_inverse_bound() * squared_norm(a);
    if constexpr (!is_small)
        squared_condition = squared_condition * squared_magnitude(lu.lower_inverse_bound());
    return squared_condition < RealOf<T>(limit * limit) && !lu.has_grown(a);
}

/// `x`, the solution of AX = B by these factors, corrected by its residual where they have grown.
template <class T, int N, int Cols>
SPRAT_INLINE Matrix<T, N, Cols> refined(const Matrix<T, N>& a, const Lu<T, N>& lu,
                                        const Matrix<T, N, Cols>& b, const Matrix<T, N, Cols>& x) {
    if constexpr (N > max_size_without_growth) {
        const MaskOf<T> has_grown = lu.has_grown(a);
        if (any(has_grown)) return sprat::select(has_grown, x + lu.solve(b - a * x), x);
    }
    return x;
}

/// Whether rounding cannot account for the determinant of these factors.
template <class T, int N>
SPRAT_INLINE MaskOf<T> is_regular(const Lu<T, N>& lu) {
    return lu.determinant_sensitivity() < RealOf<T>(max_determinant_sensitivity<T>);
}

}  // namespace sprat::math
