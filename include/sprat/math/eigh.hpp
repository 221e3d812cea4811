// A = VΛVᴴ, for Hermitian A.
#pragma once

#include <sprat/math/eigh_3x3.hpp>
#include <sprat/math/jacobi.hpp>
#include <sprat/math/sign_rule.hpp>

namespace sprat {

template <class T, int N>
struct Eigendecomposition {
    Vector<math::RealOf<T>, N> values;
    Matrix<T, N> vectors;
    math::StatusOf<T> status;
};

template <class T, int N>
struct Eigenvalues {
    Vector<T, N> values;
    math::StatusOf<T> status;
};

template <class T, int N>
struct Eigenvector {
    Vector<T, N> vector;
    math::StatusOf<T> status;
};

namespace math {

template <class T, int N>
constexpr bool has_quick_eigh = N == 3 && !is_complex<T>;

template <class T>
SPRAT_INLINE MaskOf<T> eigh_quickly(const Matrix<T, 3>& a, Eigendecomposition<T, 3>& result) {
    const MaskOf<T> accepted = eigh_3x3(a, result.values, result.vectors);
    apply_sign_rule(result.vectors);
    result.status = Status::ok;
    return accepted;
}

/// Of the leading size×size part of a matrix that is zero elsewhere.
template <class T, int N>
SPRAT_STEP Eigendecomposition<T, N> eigh_carefully(const Matrix<T, N>& a, int size = N) {
    Vector<RealOf<T>, N> values;
    Matrix<T, N> vectors;
    const auto verdict = eigh_by_jacobi(a, size, values, vectors);
    apply_sign_rule(vectors);
    return {verdict.or_nan(values), verdict.or_nan(vectors), verdict.status()};
}

}  // namespace math

/// A = VΛVᴴ, read from the lower triangle. The values ascend. The vectors are the columns of V,
/// each with its entry of largest magnitude real and positive. Fails with `non_finite`,
/// `not_converged` or `overflow`.
template <class T, int N, int Cols>
SPRAT_INLINE Eigendecomposition<T, N> eigh(const Matrix<T, N, Cols>& a) {
    static_assert(Cols == N, "an eigendecomposition needs a square matrix");
    if constexpr (math::has_quick_eigh<T, N>) {
        using math::all;
        using math::select;
        Eigendecomposition<T, N> quick;
        const auto accepted = math::eigh_quickly(a, quick);
        if (all(accepted)) return quick;
        const Eigendecomposition<T, N> careful = math::eigh_carefully(a);
        return {select(accepted, quick.values, careful.values),
                select(accepted, quick.vectors, careful.vectors),
                select(accepted, quick.status, careful.status)};
    } else {
        return math::eigh_carefully(a);
    }
}

/// The values of `eigh` alone. The compiler drops the work for the vectors.
template <class T, int N, int Cols>
SPRAT_INLINE Eigenvalues<math::RealOf<T>, N> eigvalsh(const Matrix<T, N, Cols>& a) {
    const auto all = eigh(a);
    return {all.values, all.status};
}

/// The first vector of `eigh` alone: for a covariance of points, the normal.
template <class T, int N, int Cols>
SPRAT_INLINE Eigenvector<T, N> smallest_eigenvector(const Matrix<T, N, Cols>& a) {
    const auto all = eigh(a);
    return {block<0, 0, N, 1>(all.vectors), all.status};
}

}  // namespace sprat
