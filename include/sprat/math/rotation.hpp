#pragma once

#include <sprat/math/algebra.hpp>

namespace sprat::math {

/// The plane rotation, by at most 45°, that diagonalises [first conj(coupling); coupling second].
/// Its eigenvalues are first − shift and second + shift. A zero coupling changes nothing.
template <class T>
struct Rotation {
    using Real = RealOf<T>;
    Real cosine;
    T sine;
    Real shift;

    SPRAT_INLINE Rotation(Real first, T coupling, Real second) {
        const Real gap = second - first;
        const T twice = coupling + coupling;
        // Never zero, so that a zero matrix gets the identity.
        const Real off_diagonal = add_real_product(twice, twice, Real(Limits<T>::tiny));
        const Real inverse_length = inverse_sqrt(multiply_add(gap, gap, off_diagonal));
        // From the double angle: cos²θ = (1 + cos 2θ) / 2 and sin θ = sin 2θ / (2 cos θ).
        const Real cosine_squared = multiply_add(abs(gap) * Real(0.5), inverse_length, Real(0.5));
        const Real secant = inverse_sqrt(cosine_squared);
        const MaskOf<T> turns = off_diagonal > Real(Limits<T>::tiny / Limits<T>::epsilon);
        const T half_double_sine = select(gap < Real(0), -coupling, coupling) * inverse_length;
        cosine = select(turns, cosine_squared * secant, Real(1));
        sine = select(turns, half_double_sine * secant, literal<T>(0));
        shift = real_product(sine, coupling * secant);
    }

    /// By an angle so small that its cosine is one.
    SPRAT_INLINE explicit Rotation(T angle) : cosine(1), sine(angle), shift(0) {}

    /// Rotates two entries of one row.
    SPRAT_INLINE void apply(T& x, T& y) const {
        const T old_x = x;
        x = multiply_add(-sine, y, cosine * x);
        y = multiply_add(conjugate(sine), old_x, cosine * y);
    }
};

/// Calls `rotate(p, q)` once for each p < q < size, as in a round-robin tournament: the rotations
/// of a round are independent, and overlap in time.
template <int N, class Rotate>
SPRAT_INLINE void sweep_pairs(int size, Rotate rotate) {
    constexpr int rounds = N - 1 + N % 2;
    SPRAT_UNROLL
    for (int round = 0; round < rounds; ++round) {
        SPRAT_UNROLL
        for (int match = N % 2; match <= rounds / 2; ++match) {
            const int i = (round + match) % rounds;
            const int j = match == 0 ? N - 1 : (round + rounds - match) % rounds;
            // Up to 4×4, rotating padding is cheaper than a branch between rotations.
            if (N <= 4 || (i < size && j < size)) rotate(i < j ? i : j, i < j ? j : i);
        }
    }
}

constexpr int max_jacobi_sweeps = 30;

}  // namespace sprat::math
