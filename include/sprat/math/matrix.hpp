#pragma once

#include <sprat/math/platform.hpp>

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

template <class T, int Rows, int Cols>
SPRAT_INLINE Matrix<T, Rows, Cols> filled(T value) {
    Matrix<T, Rows, Cols> result;
    SPRAT_UNROLL
    for (int i = 0; i < Rows * Cols; ++i) result[i] = value;
    return result;
}

template <class T, int N>
SPRAT_INLINE Matrix<T, N> identity() {
    Matrix<T, N> result = filled<T, N, N>(T(0));
    SPRAT_UNROLL
    for (int i = 0; i < N; ++i) result(i, i) = T(1);
    return result;
}

/// The symmetric matrix that has the lower triangle of `a`.
template <class T, int N>
SPRAT_INLINE Matrix<T, N> from_lower(const Matrix<T, N>& a) {
    Matrix<T, N> result;
    SPRAT_UNROLL
    for (int i = 0; i < N; ++i) {
        SPRAT_UNROLL
        for (int j = 0; j <= i; ++j) result(i, j) = result(j, i) = a(i, j);
    }
    return result;
}

template <class T, int Rows, int Inner, int Cols>
SPRAT_INLINE Matrix<T, Rows, Cols> product(const Matrix<T, Rows, Inner>& a,
                                           const Matrix<T, Inner, Cols>& b) {
    Matrix<T, Rows, Cols> result;
    SPRAT_UNROLL
    for (int i = 0; i < Rows; ++i) {
        SPRAT_UNROLL
        for (int j = 0; j < Cols; ++j) {
            T sum = a(i, 0) * b(0, j);
            SPRAT_UNROLL
            for (int k = 1; k < Inner; ++k) sum = multiply_add(a(i, k), b(k, j), sum);
            result(i, j) = sum;
        }
    }
    return result;
}

/// Σ aᵢⱼ·bᵢⱼ.
template <class T, int Rows, int Cols>
SPRAT_INLINE T dot(const Matrix<T, Rows, Cols>& a, const Matrix<T, Rows, Cols>& b) {
    T sum = a[0] * b[0];
    SPRAT_UNROLL
    for (int i = 1; i < Rows * Cols; ++i) sum = multiply_add(a[i], b[i], sum);
    return sum;
}

template <class T, int Rows, int Cols>
SPRAT_INLINE Matrix<T, Rows, Cols> scaled(const Matrix<T, Rows, Cols>& a, T factor) {
    Matrix<T, Rows, Cols> result;
    SPRAT_UNROLL
    for (int i = 0; i < Rows * Cols; ++i) result[i] = a[i] * factor;
    return result;
}

template <class T, int Rows, int Cols>
SPRAT_INLINE T largest_magnitude(const Matrix<T, Rows, Cols>& a) {
    T largest = abs(a[0]);
    SPRAT_UNROLL
    for (int i = 1; i < Rows * Cols; ++i) largest = max(largest, abs(a[i]));
    return largest;
}

template <class T, int Rows, int Cols>
SPRAT_INLINE Matrix<T, Rows, Cols> select(const MaskOf<T>& condition,
                                          const Matrix<T, Rows, Cols>& if_true,
                                          const Matrix<T, Rows, Cols>& if_false) {
    Matrix<T, Rows, Cols> result;
    SPRAT_UNROLL
    for (int i = 0; i < Rows * Cols; ++i) result[i] = select(condition, if_true[i], if_false[i]);
    return result;
}

template <class Mask, class T>
SPRAT_INLINE void swap_where(const Mask& condition, T& a, T& b) {
    const auto old_a = a;
    a = select(condition, b, a);
    b = select(condition, old_a, b);
}

template <class T, int Rows, int Cols>
SPRAT_INLINE void swap_rows_where(const MaskOf<T>& condition, Matrix<T, Rows, Cols>& a, int first,
                                  int second) {
    SPRAT_UNROLL
    for (int j = 0; j < Cols; ++j) swap_where(condition, a(first, j), a(second, j));
}

template <class T, int Rows, int Cols>
SPRAT_INLINE void swap_columns_where(const MaskOf<T>& condition, Matrix<T, Rows, Cols>& a,
                                     int first, int second) {
    SPRAT_UNROLL
    for (int i = 0; i < Rows; ++i) swap_where(condition, a(i, first), a(i, second));
}

}  // namespace math
}  // namespace sprat
