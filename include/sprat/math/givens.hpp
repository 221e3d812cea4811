#pragma once

#include <sprat/math/algebra.hpp>

namespace sprat::math {

/// The rotation that takes (x, y) to (length, 0); the identity where y is negligible.
template <class T>
struct Givens {
    T cosine;
    T sine;

    SPRAT_INLINE Givens(T x, T y) {
        using Real = RealOf<T>;
        const Real below = squared_magnitude(y);
        const MaskOf<T> turns = below > Real(Limits<T>::tiny / Limits<T>::epsilon);
        const Real inverse_length = inverse_sqrt(add_real_product(x, x, below));
        cosine = select(turns, x * inverse_length, literal<T>(1));
        sine = select(turns, y * inverse_length, literal<T>(0));
    }

    /// H ← GHGᴴ and Q ← QGᴴ, in the plane of k and k + 1. H is zero in those two rows left of
    /// `first_col`, and in those two columns below `last_row`.
    template <int N>
    SPRAT_INLINE void apply(Matrix<T, N>& h, Matrix<T, N>& q, int k, int first_col,
                            int last_row) const {
        SPRAT_UNROLL_INNER
        for (int i = 0; i < N; ++i) {
            if (i >= first_col) mix(conjugate(cosine), conjugate(sine), h(k, i), h(k + 1, i));
        }
        SPRAT_UNROLL_INNER
        for (int i = 0; i < N; ++i) {
            if (i <= last_row) mix(cosine, sine, h(i, k), h(i, k + 1));
            mix(cosine, sine, q(i, k), q(i, k + 1));
        }
    }

    SPRAT_INLINE static void mix(T c, T s, T& x, T& y) {
        const T old_x = x;
        x = multiply_add(s, y, c * x);
        y = multiply_add(-conjugate(s), old_x, conjugate(c) * y);
    }
};

}  // namespace sprat::math
