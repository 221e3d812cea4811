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

template <bool IsFull, class T, int Rows, int Cols>
SPRAT_INLINE SingularDecomposition<T, Rows, Cols, IsFull> svd_with(const Matrix<T, Rows, Cols>& a) {
    SingularDecomposition<T, Rows, Cols, IsFull> result;
    const auto parts = padded_svd(a, Rows, Cols, IsFull ? Vectors::full : Vectors::thin);
    parts.crop(result.u, result.values, result.vh);
    return {parts.verdict.or_nan(result.u), parts.verdict.or_nan(result.values),
            parts.verdict.or_nan(result.vh), parts.verdict.status()};
}

}  // namespace math

/// The thin A = U·diag(values)·Vᴴ. The values descend. U and V have orthonormal columns whatever
/// the rank, and V's follow the sign rule of `eigh`. Fails with `non_finite`, `not_converged` or
/// `overflow`.
template <class T, int Rows, int Cols>
SPRAT_INLINE SingularDecomposition<T, Rows, Cols> svd(const Matrix<T, Rows, Cols>& a) {
    return math::svd_with<false>(a);
}

/// `svd` with a square U and a square V.
template <class T, int Rows, int Cols>
SPRAT_INLINE SingularDecomposition<T, Rows, Cols, true> svd_full(const Matrix<T, Rows, Cols>& a) {
    return math::svd_with<true>(a);
}

/// The values of `svd` alone.
template <class T, int Rows, int Cols>
SPRAT_INLINE SingularValues<math::RealOf<T>, math::rank_of<Rows, Cols>> svdvals(
    const Matrix<T, Rows, Cols>& a) {
    const auto parts = math::padded_svd(a, Rows, Cols, math::Vectors::none);
    return {parts.verdict.or_nan(resized<math::rank_of<Rows, Cols>, 1>(parts.values)),
            parts.verdict.status()};
}

}  // namespace sprat
