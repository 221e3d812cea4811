// In each vector that Sprat returns, the entry of largest magnitude is real and positive.
#pragma once

#include <sprat/math/algebra.hpp>

namespace sprat::math {

/// The factor of magnitude one that gives a unit column its sign.
template <class T, int Rows, int Cols>
SPRAT_INLINE T sign_of_column(const Matrix<T, Rows, Cols>& vectors, int j) {
    T highest = vectors(0, j);
    if constexpr (is_complex<T>) {
        SPRAT_UNROLL
        for (int i = 1; i < Rows; ++i) {
            const auto is_larger = squared_magnitude(vectors(i, j)) > squared_magnitude(highest);
            highest = select(is_larger, vectors(i, j), highest);
        }
        return conjugate(highest) *
               inverse_sqrt(max(squared_magnitude(highest), RealOf<T>(Limits<T>::tiny)));
    } else {
        T lowest = highest;
        SPRAT_UNROLL
        for (int i = 1; i < Rows; ++i) {
            lowest = min(lowest, vectors(i, j));
            highest = max(highest, vectors(i, j));
        }
        return copy_sign(T(1), lowest + highest);
    }
}

template <class T, int Rows, int Cols>
SPRAT_INLINE void scale_column(Matrix<T, Rows, Cols>& vectors, int j, T factor) {
    // Adding zero clears −0, which would tell how many sweeps a lane's neighbours needed.
    SPRAT_UNROLL
    for (int i = 0; i < Rows; ++i)
        vectors(i, j) = multiply_add(vectors(i, j), factor, literal<T>(0));
}

template <class T, int Rows, int Cols>
SPRAT_INLINE void apply_sign_rule(Matrix<T, Rows, Cols>& vectors) {
    SPRAT_UNROLL
    for (int j = 0; j < Cols; ++j) scale_column(vectors, j, sign_of_column(vectors, j));
}

}  // namespace sprat::math
