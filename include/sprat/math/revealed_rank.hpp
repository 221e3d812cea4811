// PAQ = LDU with as many pivots as A's rank, and the least squares solutions that follow.
//
// Each pivot is the largest entry left, so L and U have no entry over one, and only D is badly
// scaled (Peters and Wilkinson, "The least squares problem and pseudo-inverses", 1970). An entry
// that is left is xᵀAy, for a row x of L⁻¹ and a column y of U⁻¹. Rounding changes it by about
// ε·|x|ᵀ|A||y|, and if it is no larger than that it counts as zero. Scaling a row or a column
// changes both sides of that test alike, so the rank is the same in any units.
#pragma once

#include <sprat/math/equilibrate.hpp>
#include <sprat/math/exchange.hpp>

namespace sprat::math {

template <class T>
struct RankLimits {
    /// A pivot must exceed this share of |x|ᵀ|A||y|.
    static constexpr ScalarOf<T> least_pivot = 8 * Limits<T>::epsilon;
    /// Up to this share, an entry in a pivot's row or column is dropped. Otherwise the rounding in
    /// a large column that depends on others could outweigh a small one that does not.
    static constexpr ScalarOf<T> least_entry = Limits<T>::epsilon / 2;
    /// For the largest entries of A and of B. It leaves room for pivots that are far smaller.
    static constexpr ScalarOf<T> scale = Limits<T>::cube_safe;
};

template <class T, int Rows, int Cols>
class RevealedRank {
    using Real = RealOf<T>;
    using Mask = MaskOf<T>;
    static constexpr int most = rank_of<Rows, Cols>;

public:
    /// Of `scale` times A, which is zero but for `steps` rows or `steps` columns.
    SPRAT_STEP RevealedRank(const Matrix<T, Rows, Cols>& a, Real scale, int steps)
        : steps_(steps), rank_(0) {
        SPRAT_UNROLL
        for (int i = 0; i < Rows * Cols; ++i) {
            factors_[i] = a[i] * scale * Real(RankLimits<T>::scale);
            inverses_[i] = literal<T>(0);
            peaks_[i] = rough_magnitude(factors_[i]);
            const int row = i / Cols;
            row_origins_[row] = literal<Real>(row);
            col_origins_[i % Cols] = literal<Real>(i % Cols);
        }
        SPRAT_UNROLL
        for (int k = 0; k < most; ++k) {
            pivots_[k] = literal<T>(0);
            if (k >= steps_) continue;
            find_pivot(k);
            eliminate(k);
        }
    }

    SPRAT_INLINE Real rank() const { return rank_; }

    /// X = U⁺D⁻¹L⁺B for `scale` times B, by modified Gram-Schmidt on each side, in the forms that
    /// are backward stable (Björck, "Numerical methods for least squares problems", 1996). It uses
    /// up the factors.
    template <int BCols>
    SPRAT_STEP void solve(const Matrix<T, Rows, BCols>& b, Real scale, Matrix<T, Cols, BCols>& x) {
        SPRAT_UNROLL
        for (int i = 0; i < Rows; ++i) {
            SPRAT_UNROLL_INNER
            for (int j = 0; j < Cols; ++j) {
                const T unit = literal<T>(i == j ? 1 : 0);
                if (j < most) lower()(i, j) = i > j ? T(factors_(i, j)) : unit;
                if (i >= j) upper()(i, j) = unit;
            }
        }
        Vector<T, most> inverse_pivots;
        Vector<Real, most> column_weights;
        Vector<Real, most> row_weights;
        Matrix<T, most> row_shares;
        SPRAT_UNROLL
        for (int k = 0; k < most; ++k) {
            if (k >= steps_) continue;
            inverse_pivots[k] = inverse_pivot(k);
            column_weights[k] = orthogonalise_columns(k, inverse_pivots[k]);
        }
        SPRAT_UNROLL
        for (int k = 0; k < most; ++k) {
            if (k < steps_) row_weights[k] = orthogonalise_rows(k, row_shares);
        }
        SPRAT_UNROLL
        for (int c = 0; c < BCols; ++c) {
            Vector<T, Rows> rest;
            SPRAT_UNROLL
            for (int i = 0; i < Rows; ++i) {
                T entry = b(0, c);
                SPRAT_UNROLL_INNER
                for (int from = 1; from < Rows; ++from)
                    entry = select(row_origins_[i] == literal<Real>(from), b(from, c), entry);
                rest[i] = entry * scale * Real(RankLimits<T>::scale);
            }
            Vector<T, most> y;
            SPRAT_UNROLL
            for (int k = 0; k < most; ++k) {
                if (k >= steps_) continue;
                T share = literal<T>(0);
                SPRAT_UNROLL_INNER
                for (int i = 0; i < Rows; ++i)
                    share = multiply_add(conjugate(lower()(i, k)), rest[i], share);
                share = share * column_weights[k];
                SPRAT_UNROLL_INNER
                for (int i = 0; i < Rows; ++i)
                    rest[i] = multiply_add(lower()(i, k), -share, rest[i]);
                y[k] = share * inverse_pivots[k];
                SPRAT_UNROLL
                for (int j = 0; j < k; ++j) y[k] = multiply_add(-row_shares(k, j), y[j], y[k]);
            }
            Vector<T, Cols> solution = zeros<T, Cols, 1>();
            SPRAT_UNROLL
            for (int k = most - 1; k >= 0; --k) {
                if (k >= steps_) continue;
                T lack = y[k];
                SPRAT_UNROLL_INNER
                for (int j = 0; j < Cols; ++j)
                    lack = multiply_add(-upper()(k, j), solution[j], lack);
                lack = lack * row_weights[k];
                SPRAT_UNROLL_INNER
                for (int j = 0; j < Cols; ++j)
                    solution[j] = multiply_add(conjugate(upper()(k, j)), lack, solution[j]);
            }
            SPRAT_UNROLL
            for (int j = 0; j < Cols; ++j) {
                T entry = solution[0];
                SPRAT_UNROLL_INNER
                for (int from = 1; from < Cols; ++from)
                    entry = select(col_origins_[from] == literal<Real>(j), solution[from], entry);
                x(j, c) = entry;
            }
        }
    }

private:
    // For `solve`, L takes the place of the inverses and U stays where it is.
    SPRAT_INLINE Matrix<T, Rows, Cols>& lower() { return inverses_; }
    SPRAT_INLINE Matrix<T, Rows, Cols>& upper() { return factors_; }

    SPRAT_INLINE Mask has_pivot(int k) const { return rough_magnitude(pivots_[k]) > Real(0); }
    SPRAT_INLINE T inverse_pivot(int k) const {
        return select(has_pivot(k), reciprocal_of_any(pivots_[k]), literal<T>(0));
    }

    /// Brings to (k, k) the largest entry left that is not rounding error, or zero. Each one that
    /// it rejects becomes zero, so the search ends.
    SPRAT_INLINE void find_pivot(int k) {
        SPRAT_ROLLED
        for (;;) {
            move_largest_to(k);
            const Vector<Real, Rows> reach = rounding_reach<false, Rows>(k);
            const Real size = rough_magnitude(factors_(k, k));
            const Real least_pivot(RankLimits<T>::least_pivot);
            const Mask is_noise = size > Real(0) && size <= reach[k] * least_pivot;
            const bool is_found = !any(is_noise);
            const Real share =
                select(is_noise, least_pivot, Real(is_found ? RankLimits<T>::least_entry : 0));
            SPRAT_UNROLL
            for (int i = k; i < Rows; ++i) drop_up_to(reach[i] * share, factors_(i, k));
            if (is_found) break;
        }
        const Vector<Real, Cols> reach = rounding_reach<true, Cols>(k);
        SPRAT_UNROLL
        for (int j = k + 1; j < Cols; ++j)
            drop_up_to(reach[j] * Real(RankLimits<T>::least_entry), factors_(k, j));
    }

    SPRAT_INLINE static void drop_up_to(Real limit, T& entry) {
        entry = select(rough_magnitude(entry) <= limit, literal<T>(0), entry);
    }

    SPRAT_INLINE void move_largest_to(int k) {
        Real largest(0);
        Real row(0);
        Real col(0);
        SPRAT_UNROLL
        for (int i = k; i < Rows; ++i) {
            SPRAT_UNROLL
            for (int j = k; j < Cols; ++j) {
                const Mask is_larger = rough_magnitude(factors_(i, j)) > largest;
                largest = select(is_larger, rough_magnitude(factors_(i, j)), largest);
                row = select(is_larger, literal<Real>(i), row);
                col = select(is_larger, literal<Real>(j), col);
            }
        }
        SPRAT_UNROLL
        for (int i = k + 1; i < Rows; ++i) {
            const Mask moves = row == literal<Real>(i);
            swap_where(moves, row_origins_[k], row_origins_[i]);
            swap_rows_where(moves, factors_, k, i);
            swap_rows_where(moves, peaks_, k, i);
            SPRAT_UNROLL
            for (int j = 0; j < k; ++j) swap_where(moves, inverses_(k, j), inverses_(i, j));
        }
        SPRAT_UNROLL
        for (int j = k + 1; j < Cols; ++j) {
            const Mask moves = col == literal<Real>(j);
            swap_where(moves, col_origins_[k], col_origins_[j]);
            swap_columns_where(moves, factors_, k, j);
            swap_columns_where(moves, peaks_, k, j);
            SPRAT_UNROLL
            for (int i = 0; i < k; ++i) swap_where(moves, inverses_(i, k), inverses_(i, j));
        }
    }

    /// |x|ᵀ|A||y| for the entries of column k from the diagonal on, or for those of row k.
    template <bool IsRow, int Length>
    SPRAT_INLINE Vector<Real, Length> rounding_reach(int k) const {
        Vector<Real, Length> reach;
        SPRAT_UNROLL
        for (int i = 0; i < Length; ++i) {
            Real sum = entry<IsRow>(peaks_, i, k);
            SPRAT_UNROLL
            for (int j = 0; j < k; ++j) {
                sum = multiply_add(entry<IsRow>(peaks_, i, j),
                                   rough_magnitude(entry<IsRow>(inverses_, j, k)), sum);
            }
            SPRAT_UNROLL
            for (int j = 0; j < k; ++j) {
                if (i >= k)
                    sum =
                        multiply_add(rough_magnitude(entry<IsRow>(inverses_, i, j)), reach[j], sum);
            }
            reach[i] = sum;
        }
        return reach;
    }

    template <bool IsTransposed, class Entry>
    SPRAT_INLINE static Entry entry(const Matrix<Entry, Rows, Cols>& m, int i, int j) {
        return IsTransposed ? m(j, i) : m(i, j);
    }

    /// The inner product of two columns, or of two rows.
    template <bool AreRows>
    SPRAT_INLINE static T overlap(const Matrix<T, Rows, Cols>& m, int first, int second) {
        T sum = literal<T>(0);
        SPRAT_UNROLL_INNER
        for (int i = 0; i < (AreRows ? Cols : Rows); ++i)
            sum = multiply_add(conjugate(entry<AreRows>(m, i, first)), entry<AreRows>(m, i, second),
                               sum);
        return sum;
    }

    SPRAT_INLINE void eliminate(int k) {
        pivots_[k] = factors_(k, k);
        rank_ = rank_ + select(has_pivot(k), Real(1), Real(0));
        const T inverse = inverse_pivot(k);
        SPRAT_UNROLL
        for (int j = k + 1; j < Cols; ++j) {
            factors_(k, j) = factors_(k, j) * inverse;
            inverses_(k, j) = -factors_(k, j);
            SPRAT_UNROLL
            for (int i = 0; i < k; ++i)
                inverses_(i, j) = multiply_add(inverses_(i, k), inverses_(k, j), inverses_(i, j));
        }
        SPRAT_UNROLL
        for (int i = k + 1; i < Rows; ++i) {
            SPRAT_UNROLL
            for (int j = k + 1; j < Cols; ++j) {
                factors_(i, j) = multiply_add(-factors_(i, k), factors_(k, j), factors_(i, j));
                peaks_(i, j) = max(peaks_(i, j), rough_magnitude(factors_(i, j)));
            }
            factors_(i, k) = factors_(i, k) * inverse;
            inverses_(i, k) = -factors_(i, k);
            SPRAT_UNROLL
            for (int j = 0; j < k; ++j)
                inverses_(i, j) = multiply_add(inverses_(i, k), inverses_(k, j), inverses_(i, j));
        }
    }

    /// Takes column k of L out of the later ones, and changes row k of U so that LDU stays as it
    /// was. Returns one over the column's squared length.
    SPRAT_INLINE Real orthogonalise_columns(int k, T inverse_pivot) {
        const Real weight = reciprocal(real_part(overlap<false>(lower(), k, k)));
        SPRAT_UNROLL
        for (int later = k + 1; later < most; ++later) {
            if (later >= steps_) continue;
            const T share = overlap<false>(lower(), k, later) * weight;
            SPRAT_UNROLL_INNER
            for (int i = 0; i < Rows; ++i)
                lower()(i, later) = multiply_add(lower()(i, k), -share, lower()(i, later));
            const T moved = share * (pivots_[later] * inverse_pivot);
            SPRAT_UNROLL
            for (int j = later; j < Cols; ++j)
                upper()(k, j) = multiply_add(moved, upper()(later, j), upper()(k, j));
        }
        return weight;
    }

    /// The same for row k of U, noting how much of it each later row had. A row without a pivot
    /// has no weight.
    SPRAT_INLINE Real orthogonalise_rows(int k, Matrix<T, most>& shares) {
        const Real weight =
            select(has_pivot(k), reciprocal(real_part(overlap<true>(upper(), k, k))), Real(0));
        SPRAT_UNROLL
        for (int later = k + 1; later < most; ++later) {
            if (later >= steps_) continue;
            shares(later, k) = overlap<true>(upper(), k, later) * weight;
            SPRAT_UNROLL_INNER
            for (int j = 0; j < Cols; ++j)
                upper()(later, j) =
                    multiply_add(-shares(later, k), upper()(k, j), upper()(later, j));
        }
        return weight;
    }

    int steps_;
    Real rank_;
    /// L below the diagonal and U above it, around what is left to eliminate.
    Matrix<T, Rows, Cols> factors_;
    /// L⁻¹ below the diagonal and U⁻¹ above it.
    Matrix<T, Rows, Cols> inverses_;
    /// The largest that each entry has been, which stands in for |A|.
    Matrix<Real, Rows, Cols> peaks_;
    Vector<T, most> pivots_;
    Vector<Real, Rows> row_origins_;
    Vector<Real, Cols> col_origins_;
};

}  // namespace sprat::math
