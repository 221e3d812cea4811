// A = VΛVᵀ for a real 3×3 matrix, without iteration.
//
// One eigenvalue is always well apart from the other two, so a polynomial gives it and the adjugate
// gives its vector. One rotation in the plane normal to that vector separates the other two
// (Scherzinger and Dohrmann, "A robust algorithm for finding the eigenvalues and eigenvectors of
// 3×3 symmetric matrices", 2008).
#pragma once

#include <sprat/math/rotation.hpp>

namespace sprat::math {

/// The largest root of x³ − 3x − 2r for r in [0, 1], which is 2·cos(acos(r) / 3).
template <class T>
SPRAT_INLINE T largest_cubic_root(T r) {
    using S = ScalarOf<T>;
    // The Chebyshev interpolant of degree 7, good to 2.6e-8.
    const T r2 = r * r;
    const T low = multiply_add(multiply_add(r, T(S(0.04878476766)), T(S(-0.09615470069))), r2,
                               multiply_add(r, T(S(0.3333300861)), T(S(1.732050833))));
    const T high = multiply_add(multiply_add(r, T(S(0.001085215425)), T(S(-0.005845661002))), r2,
                                multiply_add(r, T(S(0.01532860351)), T(S(-0.02857912965))));
    T x = multiply_add(high, r2 * r2, low);
    if constexpr (sizeof(S) > sizeof(float)) {
        const T step = T(-1) / multiply_add(T(3) * x, x, T(-3));
        SPRAT_UNROLL
        for (int newton = 0; newton < 2; ++newton) {
            x = multiply_add(multiply_add(multiply_add(x, x, T(-3)), x, T(-2) * r), step, x);
        }
    }
    return x;
}

/// The unit null vector of a symmetric matrix of rank two whose other eigenvalues share a sign.
template <class T>
SPRAT_INLINE Vector<T, 3> null_vector(const Matrix<T, 3>& m) {
    // The adjugate is a positive multiple of vvᵀ. Its longest column has the least relative error.
    const T xx = multiply_add(m(1, 1), m(2, 2), -(m(2, 1) * m(2, 1)));
    const T yy = multiply_add(m(0, 0), m(2, 2), -(m(2, 0) * m(2, 0)));
    const T zz = multiply_add(m(0, 0), m(1, 1), -(m(1, 0) * m(1, 0)));
    const T xy = multiply_add(-m(1, 0), m(2, 2), m(2, 0) * m(2, 1));
    const T xz = multiply_add(-m(2, 0), m(1, 1), m(1, 0) * m(2, 1));
    const T yz = multiply_add(-m(2, 1), m(0, 0), m(1, 0) * m(2, 0));
    const Vector<T, 3> longest =
        select(zz > max(xx, yy), Vector<T, 3>{{xz, yz, zz}},
               select(yy > xx, Vector<T, 3>{{xy, yy, yz}}, Vector<T, 3>{{xx, xy, xz}}));
    return longest * inverse_sqrt(squared_norm(longest));
}

/// Completes the unit vector v to an orthonormal basis, with two columns of its reflector.
template <class T>
SPRAT_INLINE void complete_basis(const Vector<T, 3>& v, Vector<T, 3>& u, Vector<T, 3>& w) {
    const T sign = copy_sign(T(1), v[2]);
    const T factor = T(-1) / (T(1) + abs(v[2]));
    const T x = v[0] * factor;
    const T y = v[1] * factor;
    const T xy = x * v[1];
    u = {{multiply_add(x, v[0], T(1)), xy, -sign * v[0]}};
    w = {{xy, multiply_add(y, v[1], T(1)), -sign * v[1]}};
}

/// Reads the lower triangle, and returns where the result is within the contract. The values
/// ascend; the vectors have no particular sign.
template <class T>
SPRAT_INLINE MaskOf<T> eigh_3x3(const Matrix<T, 3>& lower, Vector<T, 3>& values,
                                Matrix<T, 3>& vectors) {
    using S = ScalarOf<T>;
    const Matrix<T, 3> a = from_lower(lower);

    // A = mean·I + spread·B, where B has trace 0 and eigenvalues in [−2, 2].
    Matrix<T, 3> b = a;
    const T gap1 = a(0, 0) - a(1, 1);
    const T gap2 = a(0, 0) - a(2, 2);
    b(0, 0) = (gap1 + gap2) * T(S(1) / 3);
    b(1, 1) = b(0, 0) - gap1;
    b(2, 2) = b(0, 0) - gap2;
    const T mean = a(0, 0) - b(0, 0);
    const Vector<T, 3> diagonal{{b(0, 0), b(1, 1), b(2, 2)}};
    const Vector<T, 3> below{{b(1, 0), b(2, 0), b(2, 1)}};
    const T spread_squared =
        multiply_add(dot(diagonal, diagonal), T(0.5), dot(below, below)) * T(S(1) / 3);
    const T inverse_spread = inverse_sqrt(spread_squared);
    b = b * inverse_spread;

    const T determinant = multiply_add(
        b(0, 0), multiply_add(b(1, 1), b(2, 2), -(b(2, 1) * b(2, 1))),
        multiply_add(b(1, 0), multiply_add(b(2, 0) + b(2, 0), b(2, 1), -(b(1, 0) * b(2, 2))),
                     -(b(2, 0) * b(2, 0) * b(1, 1))));
    const T root = copy_sign(largest_cubic_root(abs(determinant) * T(0.5)), determinant);
    const T isolated_value = multiply_add(root, spread_squared * inverse_spread, mean);
    SPRAT_UNROLL
    for (int i = 0; i < 3; ++i) b(i, i) = b(i, i) - root;
    const Vector<T, 3> isolated = null_vector(b);

    // The pair comes from A itself: subtracting the mean would have erased small eigenvalues.
    Vector<T, 3> u;
    Vector<T, 3> w;
    complete_basis(isolated, u, w);
    const Vector<T, 3> au = a * u;
    const T uau = dot(u, au);
    const T waw = dot(w, a * w);
    Rotation<T> rotation(uau, dot(w, au), waw);
    const T low = min(uau - rotation.shift, waw + rotation.shift);
    const T high = max(uau - rotation.shift, waw + rotation.shift);
    // A further quarter turn puts the smaller eigenvalue's vector first.
    const MaskOf<T> descends = waw < uau;
    const T cosine = rotation.cosine;
    rotation.cosine = select(descends, rotation.sine, cosine);
    rotation.sine = select(descends, -cosine, rotation.sine);
    SPRAT_UNROLL
    for (int i = 0; i < 3; ++i) rotation.apply(u[i], w[i]);

    const MaskOf<T> isolated_is_first = root < T(0);
    const Vector<T, 3> first = select(isolated_is_first, isolated, u);
    const Vector<T, 3> second = select(isolated_is_first, u, w);
    const Vector<T, 3> third = select(isolated_is_first, w, isolated);
    vectors = {{first[0], second[0], third[0], first[1], second[1], third[1], first[2], second[2],
                third[2]}};
    values[1] = select(isolated_is_first, low, high);
    values[2] = select(isolated_is_first, high, max(high, isolated_value));
    // The Rayleigh quotient errs by the square of its vector's error: about ε²·‖A‖.
    values[0] = min(dot(first, a * first), values[1]);

    constexpr S resolution = S(1 << 14) * Limits<T>::epsilon * Limits<T>::epsilon;
    constexpr S unresolved_coupling = 256 * Limits<T>::epsilon / Limits<T>::cube_safe;
    const T noise = multiply_add(abs(values[2]), T(resolution), T(unresolved_coupling));
    return abs(values[0]) > noise && spread_squared > T(1 / Limits<T>::square_safe) &&
           multiply_add(mean, mean, spread_squared) < T(Limits<T>::huge / 256);
}

}  // namespace sprat::math
