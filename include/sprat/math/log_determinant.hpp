// det A = ±∏uₖₖ, from PA = LU. That is the determinant of a matrix within rounding of A, whatever
// its condition, so only a pivot of zero fails.
#pragma once

#include <sprat/math/solve.hpp>

namespace sprat {

/// det A = sign·exp(log_abs). The sign of a complex determinant has magnitude one.
template <class T>
struct LogDeterminant {
    T sign;
    math::RealOf<T> log_abs;
    math::StatusOf<T> status;
};

namespace math {

/// fraction·2^exponent, kept apart so that no product of pivots leaves the range.
template <class T>
class Determinant {
public:
    using Real = RealOf<T>;

    SPRAT_INLINE explicit Determinant(Real parity) : fraction_(parity), exponent_(0) {}

    /// By a pivot of a matrix that was scaled by 2^`scaling`.
    SPRAT_INLINE void multiply(T pivot, Real scaling) {
        fraction_ = fraction_ * pivot;
        const Real scale = normalizer(rough_magnitude(fraction_));
        fraction_ = fraction_ * scale;
        exponent_ = exponent_ - binary_exponent(scale) - scaling;
    }

    SPRAT_INLINE T fraction() const { return fraction_; }
    SPRAT_INLINE Real exponent() const { return exponent_; }

    SPRAT_INLINE T sign() const {
        if constexpr (is_complex<T>) {
            return fraction_ * reciprocal(size());
        } else {
            return copy_sign(T(1), fraction_);
        }
    }

    SPRAT_INLINE Real log_abs() const {
        return multiply_add(exponent_, literal<Real>(0.6931471805599453), log(size()));
    }

private:
    SPRAT_INLINE Real size() const {
        return is_complex<T> ? sqrt(squared_magnitude(fraction_)) : rough_magnitude(fraction_);
    }

    T fraction_;
    Real exponent_;
};

/// Factors without scaling, and returns where that result is within the contract.
template <class T, int N>
SPRAT_INLINE MaskOf<T> log_determinant_quickly(const Matrix<T, N>& a, LogDeterminant<T>& result) {
    const Lu<T, N> lu(a);
    Determinant<T> product(lu.parity());
    RealOf<T> least(Limits<T>::infinity);
    SPRAT_UNROLL
    for (int k = 0; k < N; ++k) {
        product.multiply(lu.pivot(k), RealOf<T>(0));
        least = min(least, rough_magnitude(lu.pivot(k)));
    }
    result.sign = product.sign();
    result.log_abs = product.log_abs();
    result.status = Status::ok;
    const RealOf<T> size = sqrt(squared_norm(a));
    constexpr auto safe = Limits<T>::cube_safe;
    return size > RealOf<T>(1 / safe) && size < RealOf<T>(safe) &&
           least * RealOf<T>(max_unscaled_condition<T>) > size &&
           abs(result.log_abs) < RealOf<T>(Limits<T>::infinity) && !lu.has_grown(a);
}

template <class T, int N>
SPRAT_INLINE LogDeterminant<T> log_determinant_carefully(const Matrix<T, N>& a) {
    auto verdict = check_inputs(a);
    const Equilibrated<T, N> balanced = equilibrate(a);
    const Lu<T, N> lu(balanced.matrix);
    Determinant<T> product(lu.parity());
    SPRAT_UNROLL
    for (int k = 0; k < N; ++k) {
        verdict.require(rough_magnitude(lu.pivot(k)) >= RealOf<T>(Limits<T>::tiny),
                        Status::singular);
        product.multiply(lu.pivot(k),
                         binary_exponent(balanced.rows[k]) + binary_exponent(balanced.columns[k]));
    }
    return {verdict.or_nan(Vector<T, 1>{{product.sign()}})[0],
            verdict.or_nan(Vector<RealOf<T>, 1>{{product.log_abs()}})[0], verdict.status()};
}

}  // namespace math

/// The sign and the logarithm of |det A|. Fails with `non_finite`, or with `singular` at a pivot of
/// zero.
template <class T, int N, int Cols>
SPRAT_INLINE LogDeterminant<T> log_determinant(const Matrix<T, N, Cols>& a) {
    static_assert(Cols == N, "log_determinant(A) needs a square A");
    if constexpr (math::has_quick_lu<N>) {
        using math::all, math::select;
        LogDeterminant<T> quick;
        const auto accepted = math::log_determinant_quickly(a, quick);
        if (all(accepted)) return quick;
        const LogDeterminant<T> careful = math::log_determinant_carefully(a);
        return {select(accepted, quick.sign, careful.sign),
                select(accepted, quick.log_abs, careful.log_abs),
                select(accepted, quick.status, careful.status)};
    } else {
        return math::log_determinant_carefully(a);
    }
}

}  // namespace sprat
