// The nearest matrices with orthonormal columns: for A = UΣVᴴ, A = (UVᴴ)(VΣVᴴ) (Higham, "Computing
// the polar decomposition, with applications", 1986). A rotation may need one column of U negated
// (Kabsch, "A discussion of the solution for the best rotation to relate two sets of vectors",
// 1978).
#pragma once

#include <sprat/math/lu.hpp>
#include <sprat/math/svd.hpp>

namespace sprat {

template <class T, int Rows, int Cols>
struct PolarDecomposition {
    Matrix<T, Rows, Cols> u;
    Matrix<T, Cols> p;
    math::StatusOf<T> status;
};

namespace math {

template <class T, int Rows, int Cols>
SPRAT_INLINE PolarDecomposition<T, Rows, Cols> polar_of_part(const Matrix<T, Rows, Cols>& a,
                                                             int rows, int cols) {
    const auto parts = padded_svd(a, rows, cols);
    const auto vh = adjoint(parts.v);
    const auto p = conclude(parts.verdict, resized<Cols, Cols>(hermitian_product(
                                               scaled_columns(parts.v, parts.values), parts.v)));
    return {Verdict<RealOf<T>>(p.status).or_nan(resized<Rows, Cols>(parts.u * vh)), p.x, p.status};
}

/// +1 or −1, for an orthogonal matrix in the leading size×size part and anything of positive
/// determinant, or zeros, after it.
template <class T, int N>
SPRAT_INLINE T orientation(Matrix<T, N> q, int size) {
    SPRAT_UNROLL
    for (int i = 0; i < N; ++i) {
        if (i >= size) q(i, i) = T(1);
    }
    if constexpr (N == 3) {
        return copy_sign(
            T(1), dot(block<0, 0, 3, 1>(q), skew(block<0, 1, 3, 1>(q)) * block<0, 2, 3, 1>(q)));
    } else {
        const Lu<T, N> lu(q);
        T determinant = lu.parity();
        SPRAT_UNROLL
        for (int k = 0; k < N; ++k) determinant = determinant * lu.pivot(k);
        return copy_sign(T(1), determinant);
    }
}

template <class T, int N>
SPRAT_INLINE Solution<T, N> nearest_rotation_of_part(const Matrix<T, N>& a, int size) {
    static_assert(!is_complex<T>, "nearest_rotation is for real matrices");
    // Only the directions matter, so the values must not overflow.
    const auto parts = padded_svd(a * normalizer(largest_magnitude(a)), size, size);
    // Turning a reflection into a rotation costs least along the smallest singular value.
    const T flip = orientation(parts.u, size) * orientation(parts.v, size);
    Vector<T, N> signs;
    SPRAT_UNROLL
    for (int j = 0; j < N; ++j) signs[j] = j == size - 1 ? flip : T(1);
    return conclude(parts.verdict, scaled_columns(parts.u, signs) * transpose(parts.v));
}

}  // namespace math

/// A = UP, where U has orthonormal columns, or rows if A is wide, and P is Hermitian and positive
/// semidefinite. U may be a reflection. Fails as `svd` does.
template <class T, int Rows, int Cols>
SPRAT_INLINE PolarDecomposition<T, Rows, Cols> polar(const Matrix<T, Rows, Cols>& a) {
    return math::polar_of_part(a, Rows, Cols);
}

/// The orthogonal matrix of determinant +1 that is closest to a real A in the Frobenius norm. Fails
/// with `non_finite` or `not_converged`.
template <class T, int N, int Cols>
SPRAT_INLINE Solution<T, N> nearest_rotation(const Matrix<T, N, Cols>& a) {
    static_assert(Cols == N, "nearest_rotation(A) needs a square A");
    return math::nearest_rotation_of_part(a, N);
}

}  // namespace sprat
