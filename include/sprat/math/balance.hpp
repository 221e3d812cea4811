// B = D⁻¹PᵀAPD, which has A's eigenvalues and is the same whatever A's units. P makes it block
// triangular, and the powers of two in D give each row of a block about its column's norm (Parlett
// and Reinsch, "Balancing a matrix for calculation of eigenvalues and eigenvectors", 1969).
#pragma once

#include <sprat/math/equilibrate.hpp>
#include <sprat/math/exchange.hpp>

namespace sprat::math {

/// PᵀAP, for the leading size×size part of a matrix that is zero elsewhere.
template <class T, int N>
struct BlockTriangular {
    using Real = RealOf<T>;

    Matrix<T, N> matrix;
    /// Equal for the rows of one block on the diagonal.
    Vector<Real, N> blocks;

    SPRAT_STEP BlockTriangular(const Matrix<T, N>& a, int size) : matrix(a) {
        // Warshall's closure: whether a chain of nonzero entries leads from row i to row j.
        Matrix<MaskOf<T>, N> leads;
        SPRAT_UNROLL
        for (int i = 0; i < N * N; ++i)
            leads[i] = MaskOf<T>(i / N == i % N) || rough_magnitude(a[i]) > Real(0);
        SPRAT_UNROLL
        for (int k = 0; k < N; ++k) {
            SPRAT_UNROLL
            for (int i = 0; i < N; ++i) {
                SPRAT_UNROLL_INNER
                for (int j = 0; j < N; ++j)
                    leads(i, j) = leads(i, j) || (leads(i, k) && leads(k, j));
            }
        }
        // With a bit for each row that it leads to, a row sorts before all those of other blocks.
        SPRAT_UNROLL
        for (int i = 0; i < N; ++i) {
            blocks[i] = Real(0);
            SPRAT_UNROLL_INNER
            for (int j = 0; j < N; ++j)
                blocks[i] = blocks[i] + blocks[i] - select(leads(i, j), Real(1), Real(0));
            origins_[i] = literal<Real>(i);
        }
        sort_columns(size, blocks, matrix, RowsOf<Matrix<T, N>>{matrix},
                     RowsOf<Vector<Real, N>>{origins_});
    }

    /// X ← PX.
    template <class Entry>
    SPRAT_INLINE void restore_order_of_rows(Matrix<Entry, N>& x, int size) const {
        Vector<Real, N> keys = origins_;
        sort_columns(size, keys, RowsOf<Matrix<Entry, N>>{x});
    }

private:
    Vector<Real, N> origins_;
};

/// Scales column i of a block against its row. Returns the factor.
template <class T, int N>
SPRAT_INLINE RealOf<T> balance_row(Matrix<T, N>& a, const Vector<RealOf<T>, N>& blocks, int i) {
    using Real = RealOf<T>;
    Real row(0);
    Real column(0);
    SPRAT_UNROLL_INNER
    for (int j = 0; j < N; ++j) {
        if (j == i) continue;
        const MaskOf<T> counts = blocks[j] == blocks[i];
        row = row + select(counts, rough_magnitude(a(i, j)), Real(0));
        column = column + select(counts, rough_magnitude(a(j, i)), Real(0));
    }
    // The power of two nearest √(row / column).
    const Real wanted = normalizer(sqrt(column + column) / sqrt(row));
    const MaskOf<T> helps = min(row, column) > Real(0) &&
                            row + column < Real(Limits<T>::infinity) &&
                            multiply_add(column, wanted, row * inverse_power_of_two(wanted)) <
                                (row + column) * literal<Real>(0.95);
    const Real factor = select(helps, wanted, Real(1));
    SPRAT_UNROLL_INNER
    for (int j = 0; j < N; ++j) {
        if (j == i) continue;
        a(i, j) = a(i, j) * inverse_power_of_two(factor);
        a(j, i) = a(j, i) * factor;
    }
    return factor;
}

/// An entry between two blocks changes no eigenvalue, but a huge one would leave the blocks no room
/// in the range. Without it the vectors are wrong, which their residuals show.
template <class T, int N>
SPRAT_INLINE void drop_huge_couplings(Matrix<T, N>& a, const Vector<RealOf<T>, N>& blocks) {
    using Real = RealOf<T>;
    Real largest(0);
    SPRAT_UNROLL
    for (int i = 0; i < N * N; ++i)
        largest =
            max(largest, select(blocks[i / N] == blocks[i % N], rough_magnitude(a[i]), Real(0)));
    SPRAT_UNROLL
    for (int i = 0; i < N * N; ++i)
        a[i] = select(rough_magnitude(a[i]) * Real(0x1p-20F) <= largest, a[i], literal<T>(0));
}

/// A ← D⁻¹AD, for a block triangular A. Returns D, cut off where it nears the ends of the range.
template <class T, int N>
SPRAT_STEP Vector<RealOf<T>, N> balance(Matrix<T, N>& a, const Vector<RealOf<T>, N>& blocks,
                                        const MaskOf<T>& is_finite) {
    using Real = RealOf<T>;
    constexpr int max_sweeps = 32 * N;
    constexpr auto limit = Limits<T>::square_safe;
    Vector<Real, N> scales = filled<Real, N, 1>(Real(1));
    MaskOf<T> has_changed = is_finite;
    SPRAT_ROLLED
    for (int sweep = 0; sweep < max_sweeps && any(has_changed && is_finite); ++sweep) {
        has_changed = MaskOf<T>(false);
        SPRAT_UNROLL
        for (int i = 0; i < N; ++i) {
            const Real factor = balance_row(a, blocks, i);
            scales[i] = min(max(scales[i] * factor, Real(1 / limit)), Real(limit));
            has_changed = has_changed || factor != Real(1);
        }
    }
    drop_huge_couplings(a, blocks);
    return scales;
}

}  // namespace sprat::math
