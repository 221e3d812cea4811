// A = VΛVᴴ by cyclic Jacobi rotations, which keep small eigenvalues accurate relative to
// themselves (Demmel and Veselić, "Jacobi's method is more accurate than QR", 1992).
#pragma once

#include <sprat/math/equilibrate.hpp>
#include <sprat/math/exchange.hpp>
#include <sprat/math/rotation.hpp>
#include <sprat/math/verdict.hpp>

namespace sprat::math {

/// Whether a(q, p) matters beside its two diagonal entries.
template <class T, int N>
SPRAT_INLINE MaskOf<T> is_coupled(const Matrix<T, N>& a, int p, int q) {
    using Real = RealOf<T>;
    constexpr auto epsilon = Limits<T>::epsilon;
    const Real diagonal = abs(real_part(a(p, p)) * real_part(a(q, q)));
    return squared_magnitude(a(q, p)) >
           multiply_add(diagonal, Real(epsilon * epsilon), Real(Limits<T>::tiny / epsilon));
}

template <class T, int N>
SPRAT_INLINE MaskOf<T> is_coupled(const Matrix<T, N>& a) {
    MaskOf<T> coupled(false);
    SPRAT_UNROLL
    for (int q = 1; q < N; ++q) {
        SPRAT_UNROLL
        for (int p = 0; p < q; ++p) coupled = coupled || is_coupled(a, p, q);
    }
    return coupled;
}

template <class T>
SPRAT_INLINE T conjugate_if(bool condition, T x) {
    if (condition) return conjugate(x);
    return x;
}

/// Zeroes a(q, p) for p < q, in the lower triangle alone. A converged lane keeps its values.
template <class T, int N>
struct RotateAway {
    Matrix<T, N>& a;
    Matrix<T, N>& vectors;

    SPRAT_INLINE void operator()(int p, int q) const {
        const RealOf<T> first = real_part(a(p, p));
        const RealOf<T> second = real_part(a(q, q));
        const Rotation<T> rotation(first, select(is_coupled(a, p, q), a(q, p), literal<T>(0)),
                                   second);
        a(p, p) = T(first - rotation.shift);
        a(q, q) = T(second + rotation.shift);
        a(q, p) = literal<T>(0);
        SPRAT_UNROLL_INNER
        for (int k = 0; k < N; ++k) {
            rotation.apply(vectors(k, p), vectors(k, q));
            if (k == p || k == q) continue;
            T& with_p = k < p ? a(p, k) : a(k, p);
            T& with_q = k < q ? a(q, k) : a(k, q);
            T x = conjugate_if(k < p, with_p);
            T y = conjugate_if(k < q, with_q);
            rotation.apply(x, y);
            with_p = conjugate_if(k < p, x);
            with_q = conjugate_if(k < q, y);
        }
    }
};

/// A sweep in one round's worth of code. The players of the tournament change seats after each
/// round, and end up in their own.
template <class T, int N>
SPRAT_INLINE void sweep_by_rounds(Matrix<T, N>& a, Matrix<T, N>& vectors) {
    static_assert(N % 2 == 0);
    constexpr int rounds = N - 1;
    SPRAT_ROLLED
    for (int round = 0; round < rounds; ++round) {
        SPRAT_UNROLL
        for (int p = 0; p < N / 2; ++p) RotateAway<T, N>{a, vectors}(p, rounds - p);
        const Matrix<T, N> old_a = from_lower(a);
        const Matrix<T, N> old_vectors = vectors;
        SPRAT_UNROLL
        for (int i = 0; i < N * N; ++i) {
            const int row = i / N == rounds ? rounds : (i / N + 1) % rounds;
            const int col = i % N == rounds ? rounds : (i % N + 1) % rounds;
            a[i] = old_a(row, col);
            vectors[i] = old_vectors(i / N, col);
        }
    }
}

/// Reads the lower triangle, which is zero past its first `size` rows. The first `size` values
/// ascend; the vectors have no particular sign.
template <class T, int N>
SPRAT_INLINE Verdict<RealOf<T>> eigh_by_jacobi(const Matrix<T, N>& lower, int size,
                                               Vector<RealOf<T>, N>& values,
                                               Matrix<T, N>& vectors) {
    using Real = RealOf<T>;
    Matrix<T, N> a = from_lower(lower);
    auto verdict = check_inputs(a);

    // As large as squares allow, which leaves the most room for small entries.
    const Real scale = normalizer(largest_magnitude(a) * Real(N / Limits<T>::square_safe));
    a = a * scale;
    vectors = identity<T, N>();
    for (int sweep = 0; sweep < max_jacobi_sweeps; ++sweep) {
        if (!any(verdict.is_ok() && is_coupled(a))) break;
        if constexpr (prefers_short_loops && sizeof(T) == sizeof(float) && N >= 6 && N % 2 == 0) {
            sweep_by_rounds(a, vectors);
        } else {
            // Unrolled rotations overlap only if no branch parts them, so they turn the padding
            // too.
            sweep_pairs<N>(is_compact_code ? size : N, RotateAway<T, N>{a, vectors});
        }
    }
    verdict.require(!is_coupled(a), Status::not_converged);

    const Real unscale = inverse_power_of_two(scale);
    // Adding zero clears −0, which would tell how many sweeps a lane's neighbours needed.
    SPRAT_UNROLL
    for (int i = 0; i < N; ++i) values[i] = real_part(a(i, i)) * unscale + Real(0);
    verdict.require(is_finite(values), Status::overflow);
    sort_columns(size, values, vectors);
    return verdict;
}

}  // namespace sprat::math
