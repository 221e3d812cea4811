// Conditional exchanges, by which lanes pivot and sort without branching.
#pragma once

#include <sprat/math/algebra.hpp>

namespace sprat::math {

template <class Mask, class T>
SPRAT_INLINE void swap_where(const Mask& condition, T& a, T& b) {
    const auto old_a = a;
    a = select(condition, b, a);
    b = select(condition, old_a, b);
}

template <class T, int Rows, int Cols>
SPRAT_INLINE void swap_rows_where(MaskOf<T> condition, Matrix<T, Rows, Cols>& a, int first,
                                  int second) {
    SPRAT_UNROLL_INNER
    for (int j = 0; j < Cols; ++j) swap_where(condition, a(first, j), a(second, j));
}

template <class T, int Rows, int Cols>
SPRAT_INLINE void swap_columns_where(MaskOf<T> condition, Matrix<T, Rows, Cols>& a, int first,
                                     int second) {
    SPRAT_UNROLL_INNER
    for (int i = 0; i < Rows; ++i) swap_where(condition, a(i, first), a(i, second));
}

/// Has `sort_columns` move a matrix's rows.
template <class M>
struct RowsOf {
    M& matrix;
};

template <class Mask, class M>
SPRAT_INLINE void swap_columns_where(Mask condition, RowsOf<M> rows, int first, int second) {
    swap_rows_where(condition, rows.matrix, first, second);
}

/// Sorts the first `size` keys upwards, keeping ties in order, and moves the columns with them.
template <class Real, int N, class... Matrices>
SPRAT_INLINE void sort_columns(int size, Vector<Real, N>& keys, Matrices&&... matrices) {
    SPRAT_UNROLL
    for (int pass = 0; pass < N; ++pass) {
        SPRAT_UNROLL
        for (int i = pass % 2; i + 1 < N; i += 2) {
            if (i + 1 >= size) continue;
            const MaskOf<Real> descends = keys[i + 1] < keys[i];
            swap_where(descends, keys[i], keys[i + 1]);
            (swap_columns_where(descends, matrices, i, i + 1), ...);
        }
    }
}

}  // namespace sprat::math
