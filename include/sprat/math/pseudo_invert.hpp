// A⁺ and A⁺B.
#pragma once

#include <sprat/math/revealed_rank.hpp>
#include <sprat/math/svd.hpp>

namespace sprat {

/// Which directions of A count as zero. By default, those that rounding alone could account for,
/// whatever the units of A's rows and columns.
struct Cutoff {
    bool is_set = false;
    double relative = 0;

    Cutoff() = default;
    /// Those whose singular values are at most `share` of the largest, as with LAPACK's `rcond`.
    SPRAT_INLINE explicit Cutoff(double share) : is_set(true), relative(share) {}

    SPRAT_INLINE bool is_valid() const {
        return relative >= 0 && relative < math::Limits<double>::infinity;
    }
};

/// `rank` is a whole number, or NaN unless the status is `ok`.
template <class T, int Rows, int Cols>
struct RankedSolution {
    Matrix<T, Rows, Cols> x;
    math::RealOf<T> rank;
    math::StatusOf<T> status;
};

namespace math {

/// X = VΣ⁺UᴴB, for `a_scale` times A and `b_scale` times B. Returns the rank.
template <class T, int Rows, int Cols, int BCols>
SPRAT_STEP RealOf<T> solve_truncated(const Matrix<T, Rows, Cols>& a, RealOf<T> a_scale, int rows,
                                     int cols, const Matrix<T, Rows, BCols>& b, RealOf<T> b_scale,
                                     double share, Matrix<T, Cols, BCols>& x,
                                     Verdict<RealOf<T>>& verdict) {
    using Real = RealOf<T>;
    const auto parts = padded_svd(a * a_scale, rows, cols);
    verdict.include(parts.verdict.status());
    const Real cutoff = parts.values[0] * literal<Real>(share);
    Real rank(0);
    x = zeros<T, Cols, BCols>();
    SPRAT_UNROLL
    for (int k = 0; k < rank_of<Rows, Cols>; ++k) {
        const MaskOf<T> counts = parts.values[k] > cutoff;
        const Real weight = select(counts, reciprocal(parts.values[k]), Real(0));
        rank = rank + select(counts, Real(1), Real(0));
        SPRAT_UNROLL
        for (int c = 0; c < BCols; ++c) {
            T overlap = literal<T>(0);
            SPRAT_UNROLL_INNER
            for (int i = 0; i < Rows; ++i)
                overlap = multiply_add(conjugate(parts.u(i, k)), b(i, c) * b_scale, overlap);
            SPRAT_UNROLL_INNER
            for (int j = 0; j < Cols; ++j)
                x(j, c) = multiply_add(parts.v(j, k), overlap * weight, x(j, c));
        }
    }
    return rank;
}

/// The same with the rank that elimination reveals.
template <class T, int Rows, int Cols, int BCols>
SPRAT_STEP RealOf<T> solve_unit_free(const Matrix<T, Rows, Cols>& a, RealOf<T> a_scale, int steps,
                                     const Matrix<T, Rows, BCols>& b, RealOf<T> b_scale,
                                     Matrix<T, Cols, BCols>& x) {
    RevealedRank<T, Rows, Cols> factors(a, a_scale, steps);
    factors.solve(b, b_scale, x);
    return factors.rank();
}

/// X = A⁺B, for the leading rows×cols part of an A that is zero elsewhere.
template <class T, int Rows, int Cols, int BCols>
SPRAT_INLINE StatusOf<T> least_squares_of_part(const Matrix<T, Rows, Cols>& a, int rows, int cols,
                                               const Matrix<T, Rows, BCols>& b, Cutoff cutoff,
                                               Matrix<T, Cols, BCols>& x, RealOf<T>& rank) {
    using Real = RealOf<T>;
    auto verdict = check_inputs(a, b);
    verdict.require(MaskOf<T>(cutoff.is_valid()), Status::non_finite);
    // Both are brought to unit scale, so that only a result can leave the range.
    const Real a_scale = normalizer(largest_magnitude(a));
    const Real b_scale = normalizer(largest_magnitude(b));
    if (cutoff.is_set) {
        rank = solve_truncated(a, a_scale, rows, cols, b, b_scale, cutoff.relative, x, verdict);
    } else {
        rank = solve_unit_free(a, a_scale, rows < cols ? rows : cols, b, b_scale, x);
    }
    // The two scales may be too far apart for their ratio to be one number.
    const Real root = normalizer(sqrt(b_scale) / sqrt(a_scale));
    const Real rest = a_scale / root / b_scale;
    SPRAT_UNROLL
    for (int i = 0; i < Cols * BCols; ++i) x[i] = x[i] * root * rest;
    verdict.require(is_finite(x), Status::overflow);
    verdict.blank(x);
    rank = select(verdict.is_ok(), rank, Real(Limits<T>::nan));
    return verdict.status();
}

}  // namespace math

/// The X of least norm among those that minimise ‖AX − B‖, and the rank that A was found to have.
/// Fails with `non_finite`, `not_converged` or `overflow`.
template <class T, int Rows, int Cols, int BRows, int BCols>
SPRAT_INLINE RankedSolution<T, Cols, BCols> least_squares_with_rank(
    const Matrix<T, Rows, Cols>& a, const Matrix<T, BRows, BCols>& b, Cutoff cutoff = {}) {
    static_assert(BRows == Rows, "least_squares(A, B) needs as many rows in B as in A");
    RankedSolution<T, Cols, BCols> result;
    result.status = math::least_squares_of_part(a, Rows, Cols, b, cutoff, result.x, result.rank);
    return result;
}

/// The same without the rank.
template <class T, int Rows, int Cols, int BRows, int BCols>
SPRAT_INLINE Solution<T, Cols, BCols> least_squares(const Matrix<T, Rows, Cols>& a,
                                                    const Matrix<T, BRows, BCols>& b,
                                                    Cutoff cutoff = {}) {
    const auto result = least_squares_with_rank(a, b, cutoff);
    return {result.x, result.status};
}

/// The Moore-Penrose inverse, which is `least_squares` for B = I.
template <class T, int Rows, int Cols>
SPRAT_INLINE Solution<T, Cols, Rows> pseudo_invert(const Matrix<T, Rows, Cols>& a,
                                                   Cutoff cutoff = {}) {
    return least_squares(a, identity<T, Rows>(), cutoff);
}

template <class T, int Rows, int Cols>
SPRAT_INLINE RankedSolution<T, Cols, Rows> pseudo_invert_with_rank(const Matrix<T, Rows, Cols>& a,
                                                                   Cutoff cutoff = {}) {
    return least_squares_with_rank(a, identity<T, Rows>(), cutoff);
}

}  // namespace sprat
