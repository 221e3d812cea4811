#pragma once

#include <sprat/math/complex.hpp>

namespace sprat {

/// A row-major matrix with the layout of `T[Rows][Cols]`. `Matrix<float, 2>{1, 2, 3, 4}` lists
/// rows.
template <class T, int Rows, int Cols = Rows>
struct Matrix {
    static_assert(Rows > 0 && Cols > 0, "a matrix has at least one row and one column");
    using Element = T;
    static constexpr int rows = Rows;
    static constexpr int cols = Cols;
    static constexpr int size = Rows * Cols;

    T elements[size];

    SPRAT_INLINE T& operator()(int row, int col) { return elements[row * Cols + col]; }
    SPRAT_INLINE const T& operator()(int row, int col) const { return elements[row * Cols + col]; }
    SPRAT_INLINE T& operator[](int index) { return elements[index]; }
    SPRAT_INLINE const T& operator[](int index) const { return elements[index]; }
};

template <class T, int Size>
using Vector = Matrix<T, Size, 1>;

namespace math {

/// A matrix is not a lane type.
template <class T, int Rows, int Cols>
struct LaneTraits<Matrix<T, Rows, Cols>> {};

/// The most that the rank of such a matrix can be.
template <int Rows, int Cols>
constexpr int rank_of = Rows < Cols ? Rows : Cols;  // NOLINT(bugprone-branch-clone)

/// How many real numbers a matrix holds.
template <class M>
constexpr int scalar_count = M::size * (is_complex<typename M::Element> ? 2 : 1);

/// Those numbers, in memory order.
template <class M>
SPRAT_INLINE auto& scalar_at(M& matrix, int index) {
    if constexpr (is_complex<typename M::Element>) {
        return index % 2 == 0 ? matrix[index / 2].real : matrix[index / 2].imag;
    } else {
        return matrix[index];
    }
}

}  // namespace math
}  // namespace sprat
