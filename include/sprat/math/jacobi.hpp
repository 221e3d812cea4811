// A = VΛVᵀ by cyclic Jacobi rotations, which keep small eigenvalues accurate relative to
// themselves.
#pragma once

#include <sprat/math/equilibrate.hpp>
#include <sprat/math/rotation.hpp>
#include <sprat/math/verdict.hpp>

namespace sprat::math {

inline constexpr int max_jacobi_sweeps = 30;

/// Whether a(q, p) matters beside its two diagonal entries.
template <class T, int N>
SPRAT_INLINE MaskOf<T> is_coupled(const Matrix<T, N>& a, int p, int q) {
    constexpr auto epsilon = Limits<T>::epsilon;
    const T diagonal = abs(a(p, p) * a(q, q));
    return a(q, p) * a(q, p) >
           multiply_add(diagonal, T(epsilon * epsilon), T(Limits<T>::tiny / epsilon));
}

template <class T, int N>
SPRAT_INLINE MaskOf<T> is_coupled(const Matrix<T, N>& a) {
    MaskOf<T> coupled = MaskOf<T>(false);
    SPRAT_UNROLL
    for (int q = 1; q < N; ++q) {
        SPRAT_UNROLL
        for (int p = 0; p < q; ++p) coupled = coupled || is_coupled(a, p, q);
    }
    return coupled;
}

/// Zeroes a(q, p) for p < q, in the lower triangle alone. A converged lane keeps its values.
template <class T, int N>
SPRAT_INLINE void rotate_away(Matrix<T, N>& a, Matrix<T, N>& vectors, int p, int q) {
    const Rotation<T> rotation(a(p, p), select(is_coupled(a, p, q), a(q, p), T(0)), a(q, q));
    a(p, p) = a(p, p) - rotation.shift;
    a(q, q) = a(q, q) + rotation.shift;
    a(q, p) = T(0);
    SPRAT_UNROLL
    for (int k = 0; k < N; ++k) {
        if (k != p && k != q) rotation.apply(k < p ? a(p, k) : a(k, p), k < q ? a(q, k) : a(k, q));
        rotation.apply(vectors(k, p), vectors(k, q));
    }
}

/// Every pair once, as in a round-robin tournament: the rotations of a round overlap in time.
template <class T, int N>
SPRAT_INLINE void jacobi_sweep(Matrix<T, N>& a, Matrix<T, N>& vectors) {
    constexpr int rounds = N - 1 + N % 2;
    SPRAT_UNROLL
    for (int round = 0; round < rounds; ++round) {
        SPRAT_UNROLL
        for (int match = N % 2; match <= rounds / 2; ++match) {
            const int i = (round + match) % rounds;
            const int j = match == 0 ? N - 1 : (round + rounds - match) % rounds;
            rotate_away(a, vectors, i < j ? i : j, i < j ? j : i);
        }
    }
}

template <class T, int N>
SPRAT_INLINE void sort_ascending(Vector<T, N>& values, Matrix<T, N>& vectors) {
    SPRAT_UNROLL
    for (int pass = 0; pass < N; ++pass) {
        SPRAT_UNROLL
        for (int i = pass % 2; i + 1 < N; i += 2) {
            const MaskOf<T> descends = values[i + 1] < values[i];
            swap_where(descends, values[i], values[i + 1]);
            swap_columns_where(descends, vectors, i, i + 1);
        }
    }
}

/// Reads the lower triangle. The values ascend; the vectors have no particular sign.
template <class T, int N>
SPRAT_INLINE Verdict<T> eigh_by_jacobi(const Matrix<T, N>& lower, Vector<T, N>& values,
                                       Matrix<T, N>& vectors) {
    Matrix<T, N> a = from_lower(lower);
    Verdict<T> verdict;
    verdict.require(is_finite(a), Status::non_finite);

    // As large as squares allow, which leaves the most room for small entries.
    const T scale = normalizer(largest_magnitude(a) * T(N / Limits<T>::square_safe));
    a = scaled(a, scale);
    vectors = identity<T, N>();
    for (int sweep = 0; sweep < max_jacobi_sweeps; ++sweep) {
        if (!any(verdict.is_ok() && is_coupled(a))) break;
        jacobi_sweep(a, vectors);
    }
    verdict.require(!is_coupled(a), Status::not_converged);

    const T unscale = T(1) / scale;
    SPRAT_UNROLL
    for (int i = 0; i < N; ++i) values[i] = a(i, i) * unscale;
    verdict.require(is_finite(values), Status::overflow);
    sort_ascending(values, vectors);
    return verdict;
}

}  // namespace sprat::math
