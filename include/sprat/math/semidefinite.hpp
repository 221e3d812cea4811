// A = LDLᴴ for a covariance, which may be singular, or indefinite by rounding alone (after Gill,
// Murray and Wright, "Practical Optimization", 1981, section 4.4.2).
//
// Each pivot is raised to the rounding error of its diagonal entry, so the factors never claim to
// know a direction better than A can. A pivot further below zero than that would magnify the later
// ones' errors, so then the diagonal is lifted, by as little as will do, and the work starts again.
#pragma once

#include <sprat/math/verdict.hpp>

namespace sprat::math {

/// All are shares of a diagonal entry, so no change of units moves them.
template <class T>
struct SemidefiniteLimits {
    static constexpr ScalarOf<T> least_pivot = 4 * Limits<T>::epsilon;
    /// How far below zero a pivot may be.
    static constexpr ScalarOf<T> tolerance = 16 * Limits<T>::epsilon;
    /// A matrix that needs more lift is clearly indefinite; one that was typed in to four digits
    /// does not.
    static constexpr ScalarOf<T> max_lift = 0x1p-11F;

    /// The most that stays within a decomposition's error bound.
    SPRAT_INLINE static ScalarOf<T> invisible_lift(int size) {
        return 4 * size * Limits<T>::epsilon;
    }
    SPRAT_INLINE static ScalarOf<T> next_lift(ScalarOf<T> lift) {
        return lift > 0 ? 16 * lift : tolerance;
    }
};

template <class T, int N>
struct Semidefinite {
    using Real = RealOf<T>;
    using Rule = SemidefiniteLimits<T>;

    /// Only the entries below the diagonal are set. Those on it are one.
    Matrix<T, N> l;
    Vector<Real, N> d;
    /// The factors are those of A + lift·diag(A).
    Real lift;

    /// Reads the lower triangle. A matrix that needs more lift is `not_positive_definite`.
    SPRAT_STEP Semidefinite(const Matrix<T, N>& a, Verdict<Real>& verdict,
                            ScalarOf<T> max_lift = Rule::max_lift)
        : lift(0) {
        ScalarOf<T> tried = 0;
        SPRAT_ROLLED
        for (;;) {
            const MaskOf<T> needs_lift = !factor(a) && verdict.is_ok();
            if (!any(needs_lift)) break;
            tried = Rule::next_lift(tried);
            if (tried > max_lift) {
                verdict.require(!needs_lift, Status::not_positive_definite);
                break;
            }
            lift = select(needs_lift, Real(tried), lift);
        }
        // What is known exactly stays so.
        SPRAT_UNROLL_INNER
        for (int j = 0; j < N; ++j) d[j] = select(real_part(a(j, j)) > Real(0), d[j], Real(0));
    }

    /// Entry (row, col) of M·L.
    template <int Rows>
    SPRAT_INLINE T times_column(const Matrix<T, Rows, N>& m, int row, int col) const {
        T sum = m(row, col);
        SPRAT_UNROLL
        for (int k = col + 1; k < N; ++k) sum = multiply_add(m(row, k), l(k, col), sum);
        return sum;
    }

    /// L⁻¹B.
    template <int Cols>
    SPRAT_INLINE Matrix<T, N, Cols> decorrelated(Matrix<T, N, Cols> b) const {
        SPRAT_UNROLL
        for (int i = 1; i < N; ++i) {
            SPRAT_UNROLL
            for (int k = 0; k < i; ++k) {
                SPRAT_UNROLL_INNER
                for (int j = 0; j < Cols; ++j) b(i, j) = multiply_add(-l(i, k), b(k, j), b(i, j));
            }
        }
        return b;
    }

    /// LDLᵀ, for a real matrix.
    SPRAT_INLINE Matrix<T, N> product() const {
        Matrix<T, N> result;
        SPRAT_UNROLL
        for (int j = 0; j < N; ++j) {
            Vector<T, N> weighted;
            SPRAT_UNROLL
            for (int k = 0; k < j; ++k) weighted[k] = l(j, k) * d[k];
            SPRAT_UNROLL
            for (int i = j; i < N; ++i) {
                T sum = i == j ? T(d[j]) : l(i, j) * d[j];
                SPRAT_UNROLL
                for (int k = 0; k < j; ++k) sum = multiply_add(l(i, k), weighted[k], sum);
                result(i, j) = sum;
                result(j, i) = sum;
            }
        }
        return result;
    }

private:
    /// Returns where every pivot was within the tolerance.
    SPRAT_INLINE MaskOf<T> factor(const Matrix<T, N>& a) {
        const Real tiny(Limits<T>::tiny);
        MaskOf<T> is_usable(true);
        SPRAT_UNROLL
        for (int j = 0; j < N; ++j) {
            const Real variance = real_part(a(j, j));
            Real pivot = multiply_add(lift, variance, variance);
            Vector<T, N> weighted;
            SPRAT_UNROLL
            for (int k = 0; k < j; ++k) {
                weighted[k] = -conjugate(l(j, k)) * d[k];
                pivot = add_real_product(conjugate(weighted[k]), l(j, k), pivot);
            }
            is_usable = is_usable && multiply_add(variance, Real(Rule::tolerance), pivot) >= -tiny;
            pivot = max(pivot, max(variance * Real(Rule::least_pivot), tiny));
            const Real inverse = reciprocal(pivot);
            SPRAT_UNROLL
            for (int i = j + 1; i < N; ++i) {
                T entry = a(i, j);
                SPRAT_UNROLL
                for (int k = 0; k < j; ++k) entry = multiply_add(l(i, k), weighted[k], entry);
                l(i, j) = entry * inverse;
            }
            d[j] = pivot;
        }
        return is_usable;
    }
};

}  // namespace sprat::math
