#pragma once

#include <sprat/math/matrix.hpp>

namespace sprat::math {

/// The plane rotation, by at most 45°, that diagonalises [first coupling; coupling second].
/// Its eigenvalues are first − shift and second + shift. A zero coupling changes nothing.
template <class T>
struct Rotation {
    T cosine;
    T sine;
    T shift;

    SPRAT_INLINE Rotation(T first, T coupling, T second) {
        const T gap = second - first;
        const T twice = coupling + coupling;
        // Never zero, so that a zero matrix gets the identity.
        const T squared = multiply_add(gap, gap, multiply_add(twice, twice, T(Limits<T>::tiny)));
        const T inverse_length = inverse_sqrt(squared);
        // From the double angle: cos²θ = (1 + cos 2θ) / 2 and sin θ = sin 2θ / (2 cos θ).
        const T cosine_squared = multiply_add(abs(gap) * T(0.5), inverse_length, T(0.5));
        const T secant = inverse_sqrt(cosine_squared);
        const MaskOf<T> turns = twice * twice > T(Limits<T>::tiny / Limits<T>::epsilon);
        const T half_double_sine = select(gap < T(0), -coupling, coupling) * inverse_length;
        cosine = select(turns, cosine_squared * secant, T(1));
        sine = select(turns, half_double_sine * secant, T(0));
        shift = sine * (secant * coupling);
    }

    SPRAT_INLINE void apply(T& x, T& y) const {
        const T old_x = x;
        x = multiply_add(-sine, y, cosine * x);
        y = multiply_add(sine, old_x, cosine * y);
    }
};

}  // namespace sprat::math
