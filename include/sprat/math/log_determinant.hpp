#pragma once

#include <sprat/math/equilibrate.hpp>
#include <sprat/math/lu.hpp>
#include <sprat/math/verdict.hpp>

namespace sprat {

/// det A = sign·exp(log_abs). The sign of a complex determinant has magnitude one.
template <class T>
struct LogDeterminant {
    T sign;
    math::RealOf<T> log_abs;
    math::StatusOf<T> status;
};

namespace math {

template <class T, int N>
SPRAT_INLINE LogDeterminant<T> log_determinant_by_lu(const Matrix<T, N>& a) {
    using Real = RealOf<T>;
    auto verdict = check_inputs(a);
    const Equilibrated<T, N> balanced = equilibrate(a);
    const Lu<T, N> lu(balanced.matrix);
    verdict.require(is_regular(lu), Status::singular);

    // det A = fraction·2^exponent, kept apart so that no product leaves the range.
    T fraction(lu.parity());
    Real exponent(0);
    SPRAT_UNROLL
    for (int k = 0; k < N; ++k) {
        fraction = fraction * lu.pivot(k);
        const Real scale = normalizer(rough_magnitude(fraction));
        fraction = fraction * scale;
        exponent = exponent - binary_exponent(scale) - binary_exponent(balanced.rows[k]) -
                   binary_exponent(balanced.columns[k]);
    }
    const Real size = is_complex<T> ? sqrt(squared_magnitude(fraction)) : rough_magnitude(fraction);
    Vector<T, 1> sign;
    if constexpr (is_complex<T>) {
        sign[0] = fraction * reciprocal(size);
    } else {
        sign[0] = copy_sign(T(1), fraction);
    }
    const Vector<Real, 1> log_abs{
        {multiply_add(exponent, literal<Real>(0.6931471805599453), log(size))}};
    return {verdict.or_nan(sign)[0], verdict.or_nan(log_abs)[0], verdict.status()};
}

}  // namespace math

/// The sign and the logarithm of |det A|. Fails with `non_finite` or `singular`.
template <class T, int N, int Cols>
SPRAT_INLINE LogDeterminant<T> log_determinant(const Matrix<T, N, Cols>& a) {
    static_assert(Cols == N, "log_determinant(A) needs a square A");
    return math::log_determinant_by_lu(a);
}

}  // namespace sprat
