// A = UΣVᴴ by rotating pairs of columns until they are orthogonal.
//
// A covariance in mixed units would lose its small values in the rounding of the large ones. It is
// replaced by W, where A = WᴴW, whose columns each have one unit and keep them (Demmel and Veselić,
// "Jacobi's method is more accurate than QR", 1992). Then U = V, and Σ is the square of W's.
#pragma once

#include <sprat/math/eigh_3x3.hpp>
#include <sprat/math/equilibrate.hpp>
#include <sprat/math/exchange.hpp>
#include <sprat/math/rotation.hpp>
#include <sprat/math/semidefinite.hpp>
#include <sprat/math/sign_rule.hpp>
#include <sprat/math/verdict.hpp>

namespace sprat::math {

template <class T, int N>
SPRAT_INLINE RealOf<T> squared_column_norm(const Matrix<T, N>& a, int j) {
    RealOf<T> sum = squared_magnitude(a(0, j));
    SPRAT_UNROLL_INNER
    for (int i = 1; i < N; ++i) sum = add_real_product(a(i, j), a(i, j), sum);
    return sum;
}

/// Whether V starts as the eigenvectors of AᵀA, which usually leaves one sweep of tiny rotations.
template <class T, int N, int MaxRank>
constexpr bool starts_close = N == 3 && MaxRank == 3 && !is_complex<T>;

/// Makes the columns p and q of W = AV orthogonal. A lane in which they already are keeps its
/// values.
template <class T, int N, int MaxRank>
struct OrthogonalisePair {
    using Real = RealOf<T>;
    Matrix<T, N>& w;
    Matrix<T, N>& v;
    /// A column with a squared norm up to this is rounding noise, and is left alone.
    const Real& negligible;
    /// The lanes that need this sweep. The others must keep their values.
    MaskOf<T> is_active;
    /// Set where a rotation was large enough to disturb other pairs by more than rounding.
    MaskOf<T>& has_turned;

    SPRAT_INLINE void operator()(int p, int q) const {
        constexpr auto tolerance = 4 * Limits<T>::epsilon;
        const Real first = squared_column_norm(w, p);
        const Real second = squared_column_norm(w, q);
        T coupling = conjugate(w(0, q)) * w(0, p);
        SPRAT_UNROLL_INNER
        for (int i = 1; i < N; ++i) coupling = multiply_add(conjugate(w(i, q)), w(i, p), coupling);
        const Real overlap = squared_magnitude(coupling);
        const Real lengths = first * second;
        const Real least_overlap = multiply_add(lengths, Real(tolerance * tolerance),
                                                Real(Limits<T>::tiny / Limits<T>::epsilon));
        const MaskOf<T> turns =
            is_active && overlap > least_overlap && min(first, second) > negligible;
        if (!any(turns)) return;
        const Real small(Limits<T>::epsilon);
        has_turned = has_turned || (turns && overlap > lengths * small);
        coupling = select(turns, coupling, literal<T>(0));
        if constexpr (starts_close<T, N, MaxRank>) {
            // An angle under √ε/2 is coupling/gap, and its cosine rounds to one.
            const Real gap = second - first;
            const MaskOf<T> is_tiny = turns && overlap < gap * gap * Real(Limits<T>::epsilon / 4);
            const Real sine = select(
                is_tiny, coupling * gap * squared_magnitude(inverse_sqrt(gap * gap)), Real(0));
            if (any(is_tiny)) rotate(Rotation<T>(sine), p, q);
            if (!any(turns && !is_tiny)) return;
            coupling = select(is_tiny, literal<T>(0), coupling);
        }
        const Rotation<T> rotation(first, coupling, second);
        has_turned = has_turned || squared_magnitude(rotation.sine) > small;
        rotate(rotation, p, q);
    }

    SPRAT_INLINE void rotate(const Rotation<T>& rotation, int p, int q) const {
        SPRAT_UNROLL_INNER
        for (int i = 0; i < N; ++i) {
            rotation.apply(w(i, p), w(i, q));
            if (i < MaxRank) rotation.apply(v(i, p), v(i, q));
        }
    }
};

/// Where `is_missing`, makes column j a unit vector in the first `rows` rows that is orthogonal to
/// the columns before it.
template <class T, int N>
SPRAT_STEP void complete_column(Matrix<T, N>& u, int j, int rows, MaskOf<T> is_missing) {
    using Real = RealOf<T>;
    // The axis that the earlier columns cover least keeps at least 1/rows of its squared length.
    Vector<T, N> column = zeros<T, N, 1>();
    Real least(2);
    SPRAT_UNROLL
    for (int i = 0; i < N; ++i) {
        Real covered(i < rows ? 0 : 2);
        SPRAT_UNROLL_INNER
        for (int k = 0; k < N; ++k) {
            if (k < j) covered = add_real_product(u(i, k), u(i, k), covered);
        }
        Vector<T, N> axis = zeros<T, N, 1>();
        axis[i] = literal<T>(1);
        column = select(covered < least, axis, column);
        least = min(least, covered);
    }
    SPRAT_UNROLL
    for (int pass = 0; pass < 2 * N;
         ++pass) {  // The second round removes the first one's rounding.
        const int k = pass % N;
        if (k >= j) continue;
        T overlap = literal<T>(0);
        SPRAT_UNROLL_INNER
        for (int i = 0; i < N; ++i) overlap = multiply_add(conjugate(u(i, k)), column[i], overlap);
        SPRAT_UNROLL_INNER
        for (int i = 0; i < N; ++i) column[i] = multiply_add(-overlap, u(i, k), column[i]);
    }
    const Real inverse_length = inverse_sqrt(squared_norm(column));
    SPRAT_UNROLL_INNER
    for (int i = 0; i < N; ++i) u(i, j) = select(is_missing, column[i] * inverse_length, u(i, j));
}

/// Whether two entries are each other's conjugates, up to rounding beside their two variances.
template <class T>
SPRAT_INLINE MaskOf<T> are_mirrored(T lower, T upper, RealOf<T> first, RealOf<T> second) {
    return rough_magnitude(lower - conjugate(upper)) <=
           sqrt(first) * sqrt(second) * RealOf<T>(8 * Limits<T>::epsilon);
}

/// Which singular vectors get computed. Past those, the longer factor has columns of zeros.
enum class Vectors { none, thin, full };

/// The decomposition of the leading rows×cols part of a matrix that is zero elsewhere. The smaller
/// of rows and cols is at most `MaxRank`, which frees the registers of the other columns.
template <class T, int N, int MaxRank>
struct SquareSvd {
    using Real = RealOf<T>;

    Matrix<T, N> u;
    Vector<Real, N> values;
    Matrix<T, N> v;
    Verdict<Real> verdict;

    SPRAT_STEP SquareSvd(const Matrix<T, N>& a, int rows, int cols, Vectors wanted)
        : verdict(check_inputs(a)) {
        // The Gram entries get squared, so this leaves room for fourth powers down to ε⁶.
        const Rescaling<Real> rescaling(a, 1 << 20);
        const bool is_wide = rows < cols;
        const int length = is_wide ? cols : rows;
        const int shorter = is_wide ? rows : cols;
        const int rank = shorter < MaxRank ? shorter : MaxRank;
        u = rescaling.apply(a);
        if (is_wide) u = adjoint(u);
        u = resized<N, N>(resized<N, MaxRank>(u));
        Real negligible = squared_norm(u) * Real(Limits<T>::epsilon * Limits<T>::epsilon / 4);
        MaskOf<T> is_factored = MaskOf<T>(rows == cols) && verdict.is_ok() && has_graded_diagonal();
        if (any(is_factored)) {
            is_factored = replace_by_factor(is_factored, rank);
            negligible = select(is_factored, Real(0), negligible);
        }
        orthogonalise(rank, negligible, is_factored);

        Vector<Real, N> keys;
        SPRAT_UNROLL
        for (int j = 0; j < N; ++j) keys[j] = -squared_column_norm(u, j);
        sort_columns(rank, keys, u, v);
        SPRAT_UNROLL
        for (int j = 0; j < N; ++j) values[j] = sqrt(-keys[j]);
        if (wanted != Vectors::none)
            normalise(length, wanted == Vectors::full ? length : rank, keys, negligible);
        if (any(is_factored)) {
            values = select(is_factored, -keys * Real(1 / factor_scale / factor_scale), values);
            SPRAT_UNROLL
            for (int i = 0; i < N * N; ++i) {
                if (i % N < rank) u[i] = select(is_factored, v[i], u[i]);
            }
        }
        values = rescaling.undo(values);
        verdict.require(is_finite(values), Status::overflow);

        if (is_wide) {
            const Matrix<T, N> longer = u;
            u = v;
            v = longer;
        }
        SPRAT_UNROLL
        for (int j = 0; j < N; ++j) {
            const T sign = j < cols ? sign_of_column(v, j) : literal<T>(1);
            scale_column(v, j, sign);
            scale_column(u, j, j < rank ? T(sign) : literal<T>(1));
        }
    }

    template <class U, class Values, class Vh>
    SPRAT_INLINE void crop(U& left, Values& middle, Vh& right) const {
        left = resized<U::rows, U::cols>(u);
        middle = resized<Values::rows, 1>(values);
        right = resized<Vh::rows, Vh::cols>(adjoint(v));
    }

private:
    /// Brings a factor's entries back to the size of the matrix's, and a little more.
    static constexpr ScalarOf<T> factor_scale = 1 << 17;

    SPRAT_INLINE MaskOf<T> has_graded_diagonal() const {
        Real least(Limits<T>::infinity);
        Real largest(0);
        SPRAT_UNROLL_INNER
        for (int i = 0; i < MaxRank; ++i) {
            const Real variance = real_part(u(i, i));
            least = select(variance == Real(0), least, min(least, variance));
            largest = max(largest, variance);
        }
        return least > Real(0) && least * Real(max_even_span) < largest;
    }

    /// Returns where it did, which is where A is a covariance up to rounding.
    SPRAT_STEP MaskOf<T> replace_by_factor(MaskOf<T> is_wanted, int rank) {
        SPRAT_UNROLL
        for (int i = 0; i < MaxRank; ++i) {
            SPRAT_UNROLL
            for (int j = 0; j <= i; ++j)
                is_wanted = is_wanted &&
                            are_mirrored(u(i, j), u(j, i), real_part(u(i, i)), real_part(u(j, j)));
        }
        if (!any(is_wanted)) return is_wanted;
        Verdict<Real> is_covariance(
            select(is_wanted, StatusOf<T>(Status::ok), StatusOf<T>(Status::skipped)));
        const Semidefinite<T, MaxRank> parts(resized<MaxRank, MaxRank>(u), is_covariance,
                                             SemidefiniteLimits<T>::invisible_lift(rank));
        SPRAT_UNROLL
        for (int i = 0; i < MaxRank; ++i) {
            const Real root = sqrt(parts.d[i]) * Real(factor_scale);
            SPRAT_UNROLL_INNER
            for (int j = 0; j < MaxRank; ++j) {
                const T entry = j > i ? conjugate(parts.l(j, i)) : literal<T>(i == j ? 1 : 0);
                u(i, j) = select(is_covariance.is_ok(), entry * root, u(i, j));
            }
        }
        return is_covariance.is_ok();
    }

    SPRAT_INLINE void orthogonalise(int rank, const Real& negligible,
                                    [[maybe_unused]] const MaskOf<T>& is_factored) {
        v = identity<T, N>();
        if constexpr (starts_close<T, N, MaxRank>) {
            Vector<T, 3> ignored;
            Matrix<T, 3> start;
            if (rank == 3) {
                const MaskOf<T> is_usable =
                    eigh_3x3(hermitian_product(transpose(u), transpose(u)), ignored, start);
                swap_columns_where(MaskOf<T>(true), start, 0, 2);  // The largest value goes first.
                v = select(is_usable && !is_factored, start, v);
                u = u * v;
            }
        }
        MaskOf<T> has_turned(true);
        for (int sweep = 0; sweep < max_jacobi_sweeps && any(has_turned && verdict.is_ok());
             ++sweep) {
            const MaskOf<T> is_active = has_turned;
            has_turned = MaskOf<T>(false);
            sweep_pairs<MaxRank>(
                rank, OrthogonalisePair<T, N, MaxRank>{u, v, negligible, is_active, has_turned});
        }
        verdict.require(!has_turned, Status::not_converged);
    }

    SPRAT_INLINE void normalise(int length, int columns, const Vector<Real, N>& keys,
                                const Real& negligible) {
        SPRAT_UNROLL
        for (int j = 0; j < N; ++j) {
            if (j >= columns) continue;
            const Real inverse_norm = inverse_sqrt(-keys[j]);
            SPRAT_UNROLL_INNER
            for (int i = 0; i < N; ++i) u(i, j) = u(i, j) * inverse_norm;
            const MaskOf<T> is_missing = -keys[j] <= negligible;
            if (any(is_missing)) complete_column(u, j, length, is_missing);
        }
    }
};

/// Of the leading rows×cols part of a matrix of any shape, which is zero elsewhere.
template <class T, int Rows, int Cols, int N = Rows + Cols - rank_of<Rows, Cols>>
SPRAT_INLINE SquareSvd<T, N, rank_of<Rows, Cols>> padded_svd(const Matrix<T, Rows, Cols>& a,
                                                             int rows, int cols,
                                                             Vectors wanted = Vectors::thin) {
    return {resized<N, N>(a), rows, cols, wanted};
}

}  // namespace sprat::math
