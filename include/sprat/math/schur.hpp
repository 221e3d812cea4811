// A = QHQᴴ, with H triangular but for 2×2 blocks, by double-shift QR (Francis, "The QR
// transformation", 1961 and 1962).
//
// Lanes split in different places, so a sweep runs over the whole matrix and works on every
// unreduced block at once: a bulge starts at the top of each, and dies at its bottom because the
// zeros there are exact. Where there is no bulge, the rotations are exactly the identity.
#pragma once

#include <sprat/math/algebra.hpp>

namespace sprat::math {

/// The rotation that takes (x, y) to (length, 0); the identity where y is negligible.
template <class T>
struct Givens {
    T cosine;
    T sine;

    SPRAT_INLINE Givens(T x, T y) {
        using Real = RealOf<T>;
        const Real below = squared_magnitude(y);
        const MaskOf<T> turns = below > Real(Limits<T>::tiny / Limits<T>::epsilon);
        const Real inverse_length = inverse_sqrt(add_real_product(x, x, below));
        cosine = select(turns, x * inverse_length, literal<T>(1));
        sine = select(turns, y * inverse_length, literal<T>(0));
    }

    /// H ← GHGᴴ and Q ← QGᴴ, in the plane of k and k + 1. H is zero in those two rows left of
    /// `first_col`, and in those two columns below `last_row`.
    template <int N>
    SPRAT_INLINE void apply(Matrix<T, N>& h, Matrix<T, N>& q, int k, int first_col,
                            int last_row) const {
        SPRAT_UNROLL_INNER
        for (int i = 0; i < N; ++i) {
            if (i >= first_col) mix(conjugate(cosine), conjugate(sine), h(k, i), h(k + 1, i));
        }
        SPRAT_UNROLL_INNER
        for (int i = 0; i < N; ++i) {
            if (i <= last_row) mix(cosine, sine, h(i, k), h(i, k + 1));
            mix(cosine, sine, q(i, k), q(i, k + 1));
        }
    }

    SPRAT_INLINE static void mix(T c, T s, T& x, T& y) {
        const T old_x = x;
        x = multiply_add(s, y, c * x);
        y = multiply_add(-conjugate(s), old_x, conjugate(c) * y);
    }
};

/// Works in place on the leading size×size part of a matrix that is zero elsewhere, with entries
/// near 2¹⁵.
template <class T, int N>
struct Schur {
    using Real = RealOf<T>;
    using Mask = MaskOf<T>;
    Matrix<T, N>& h;
    Matrix<T, N>& q;
    Mask has_converged;

    SPRAT_INLINE Schur(Matrix<T, N>& a, Matrix<T, N>& basis, int size, int max_sweeps,
                       const Mask& is_wanted)
        : h(a), q(basis) {
        SPRAT_UNROLL
        for (int i = 0; i < N * N; ++i) q[i] = literal<T>(i / N == i % N ? 1 : 0);
        reduce_to_hessenberg(size);
        // An entry is judged beside its neighbours, which keeps small eigenvalues accurate. Only
        // where that makes no progress is it judged beside the whole matrix.
        const Real rounding = sqrt(squared_norm(h)) * Real(Limits<T>::epsilon / 4);
        Real stalled_sweeps(0);
        has_converged = Mask(false);
        for (int sweep = 0;; ++sweep) {
            const Mask is_overdue = Mask(sweep > max_sweeps / 4) && !has_converged;
            const Real noise = select(is_overdue, rounding, Real(smallest_coupling));
            stalled_sweeps = select(deflate(noise), Real(0), stalled_sweeps + Real(1));
            has_converged = Mask(true);
            SPRAT_UNROLL
            for (int k = 0; k + 2 < N; ++k)
                has_converged = has_converged && !(is_coupled(k) && is_coupled(k + 1));
            if (sweep == max_sweeps || !any(is_wanted && !has_converged)) break;
            const Mask is_stalled = stalled_sweeps > Real(10);
            stalled_sweeps = select(is_stalled, Real(0), stalled_sweeps);
            chase_bulges(size, first_columns(is_stalled, sweep));
        }
    }

    /// Whether rows k and k + 1 are in one block.
    SPRAT_INLINE Mask is_coupled(int k) const {
        return k >= 0 && k + 1 < N ? rough_magnitude(h(k + 1, k)) > Real(0) : Mask(false);
    }

private:
    /// About where `Givens` stops turning.
    static constexpr ScalarOf<T> smallest_coupling = 1024 / Limits<T>::square_safe;

    SPRAT_INLINE void reduce_to_hessenberg(int size) {
        SPRAT_UNROLL
        for (int col = 0; col + 2 < N; ++col) {
            SPRAT_UNROLL
            for (int row = N - 1; row > col + 1; --row) {
                if (row >= size) continue;
                Givens<T>(h(row - 1, col), h(row, col)).apply(h, q, row - 1, col, N - 1);
                h(row, col) = literal<T>(0);
            }
        }
    }

    /// Zeroes the subdiagonal entries that are rounding noise, and returns where there were new
    /// ones.
    SPRAT_INLINE Mask deflate(const Real& noise) {
        Mask has_split(false);
        SPRAT_UNROLL
        for (int k = 0; k + 1 < N; ++k) {
            const Real epsilon(Limits<T>::epsilon);
            const Real below = rough_magnitude(h(k + 1, k));
            const Real upper = rough_magnitude(h(k, k));
            const Real lower = rough_magnitude(h(k + 1, k + 1));
            // Dropping it moves both eigenvalues by about below·above / gap (Ahues and Tisseur, "A
            // new deflation criterion for the QR algorithm", 1997).
            const Real gap = max(rough_magnitude(h(k, k) - h(k + 1, k + 1)), upper * epsilon);
            const Mask splits = below <= noise || (below <= (upper + lower) * epsilon &&
                                                   below * rough_magnitude(h(k, k + 1)) <=
                                                       min(upper, lower) * gap * epsilon);
            has_split = has_split || (splits && is_coupled(k));
            h(k + 1, k) = select(splits, literal<T>(0), h(k + 1, k));
        }
        return has_split;
    }

    /// Row k: the first column of (H − s₁)(H − s₂) for a block that would start at k, where the
    /// shifts are the eigenvalues of the 2×2 matrix at that block's bottom.
    SPRAT_INLINE Matrix<T, N, 3> first_columns(const Mask& is_stalled, int sweep) const {
        Matrix<T, N, 3> columns = zeros<T, N, 3>();
        T upper =
            literal<T>(0);  // That 2×2 matrix's diagonal, and the product of its other entries.
        T lower = upper;
        T cross = upper;
        SPRAT_UNROLL
        for (int k = N - 3; k >= 0; --k) {
            // Some matrices, such as cyclic permutations, are fixed points of the usual shifts.
            const Real nudge = (rough_magnitude(h(k + 2, k + 1)) + rough_magnitude(h(k + 1, k))) *
                               Real(0.75F - 0.125F * (sweep % 3));
            const Mask is_bottom = !is_coupled(k + 2);
            const T exceptional = h(k + 2, k + 2) + T(nudge);
            upper = select(is_bottom, select(is_stalled, exceptional, h(k + 1, k + 1)), upper);
            lower = select(is_bottom, select(is_stalled, exceptional, h(k + 2, k + 2)), lower);
            cross = select(is_bottom,
                           select(is_stalled, T(-nudge * nudge), h(k + 1, k + 2) * h(k + 2, k + 1)),
                           cross);
            // From differences, which stay accurate where the eigenvalues cluster.
            columns(k, 0) = multiply_add(h(k, k + 1), h(k + 1, k),
                                         multiply_add(h(k, k) - upper, h(k, k) - lower, -cross));
            columns(k, 1) = h(k + 1, k) * ((h(k, k) - upper) + (h(k + 1, k + 1) - lower));
            columns(k, 2) = h(k + 1, k) * h(k + 2, k + 1);
            // Products of a block's small entries would be too small for `Givens`.
            const Real scale = normalizer(
                max(rough_magnitude(columns(k, 0)),
                    max(rough_magnitude(columns(k, 1)), rough_magnitude(columns(k, 2)))));
            SPRAT_UNROLL_INNER
            for (int i = 0; i < 3; ++i) columns(k, i) = columns(k, i) * scale * Real(1 << 15);
        }
        return columns;
    }

    SPRAT_INLINE void chase_bulges(int size, const Matrix<T, N, 3>& columns) {
        Vector<Mask, N> starts;
        SPRAT_UNROLL
        for (int k = 0; k < N; ++k)
            starts[k] = !is_coupled(k - 1) && is_coupled(k) && is_coupled(k + 1);
        SPRAT_UNROLL
        for (int k = 0; k + 1 < N; ++k) {
            if (k + 1 >= size) continue;
            const int left = k > 0 ? k - 1 : 0;
            Vector<T, 3> bulge;
            SPRAT_UNROLL_INNER
            for (int i = 0; i < 3; ++i)
                bulge[i] = select(starts[k], columns(k, i),
                                  k > 0 && k + i < N ? T(h(k + i, left)) : literal<T>(0));
            if (k + 2 < N) {
                const Givens<T> lower(bulge[1], bulge[2]);
                Givens<T>::mix(conjugate(lower.cosine), conjugate(lower.sine), bulge[1], bulge[2]);
                lower.apply(h, q, k + 1, left, k + 3);
                if (k > 0) h(k + 2, left) = literal<T>(0);
            }
            Givens<T>(bulge[0], bulge[1]).apply(h, q, k, left, k + 3);
            if (k > 0) h(k + 1, left) = literal<T>(0);
        }
    }
};

}  // namespace sprat::math
