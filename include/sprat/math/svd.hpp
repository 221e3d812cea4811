// A = UΣVᴴ, for any shape.
#pragma once

#include <sprat/math/one_sided_jacobi.hpp>

namespace sprat {

template <class T, int Rows, int Cols, bool IsFull = false>
struct SingularDecomposition {
    static constexpr int rank = math::rank_of<Rows, Cols>;
    Matrix<T, Rows, IsFull ? Rows : rank> u;
    Vector<math::RealOf<T>, rank> values;
    Matrix<T, IsFull ? Cols : rank, Cols> vh;
    math::StatusOf<T> status;
};

template <class T, int Size>
struct SingularValues {
    Vector<T, Size> values;
    math::StatusOf<T> status;
};

namespace math {

// Here and in what builds on it, `a` is zero outside its leading rows×cols part.

template <bool IsFull, class T, int Rows, int Cols>
SPRAT_INLINE SingularDecomposition<T, Rows, Cols, IsFull> svd_of_part(
    const Matrix<T, Rows, Cols>& a, int rows, int cols) {
    constexpr int rank = rank_of<Rows, Cols>;
    const auto parts = padded_svd(a, rows, cols, IsFull ? Vectors::full : Vectors::thin);
    return {parts.verdict.or_nan(resized<Rows, IsFull ? Rows : rank>(parts.u)),
            parts.verdict.or_nan(resized<rank, 1>(parts.values)),
            parts.verdict.or_nan(resized<IsFull ? Cols : rank, Cols>(adjoint(parts.v))),
            parts.verdict.status()};
}

template <class T, int Rows, int Cols>
SPRAT_INLINE SingularValues<RealOf<T>, rank_of<Rows, Cols>> svdvals_of_part(
    const Matrix<T, Rows, Cols>& a, int rows, int cols) {
    const auto parts = padded_svd(a, rows, cols, Vectors::none);
    return {parts.verdict.or_nan(resized<rank_of<Rows, Cols>, 1>(parts.values)),
            parts.verdict.status()};
}

}  // namespace math

/// The thin A = U·diag(values)·Vᴴ. The values descend. U and V have orthonormal columns whatever
/// the rank, and V's follow the sign rule of `eigh`. Fails with `non_finite`, `not_converged` or
/// `overflow`.
template <class T, int Rows, int Cols>
SPRAT_INLINE SingularDecomposition<T, Rows, Cols> svd(const Matrix<T, Rows, Cols>& a) {
    return math::svd_of_part<false>(a, Rows, Cols);
}

/// `svd` with a square U and a square V.
template <class T, int Rows, int Cols>
SPRAT_INLINE SingularDecomposition<T, Rows, Cols, true> svd_full(const Matrix<T, Rows, Cols>& a) {
    return math::svd_of_part<true>(a, Rows, Cols);
}

/// The values of `svd` alone.
template <class T, int Rows, int Cols>
SPRAT_INLINE auto svdvals(const Matrix<T, Rows, Cols>& a) {
    return math::svdvals_of_part(a, Rows, Cols);
}

}  // namespace sprat
