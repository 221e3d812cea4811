// Complex numbers over any lane type, and the functions that let one algorithm serve both kinds.
#pragma once

#include <sprat/math/platform.hpp>

namespace sprat {

/// Laid out like `std::complex` and `cuComplex`.
template <class T>
struct Complex {
    T real;
    T imag;

    Complex() = default;
    SPRAT_INLINE Complex(T real_part, T imaginary_part = T(0))
        : real(real_part), imag(imaginary_part) {}

    friend SPRAT_INLINE Complex operator-(Complex a) { return {-a.real, -a.imag}; }
    friend SPRAT_INLINE Complex operator+(Complex a, Complex b) {
        return {a.real + b.real, a.imag + b.imag};
    }
    friend SPRAT_INLINE Complex operator-(Complex a, Complex b) {
        return {a.real - b.real, a.imag - b.imag};
    }
    friend SPRAT_INLINE Complex operator*(Complex a, T b) { return {a.real * b, a.imag * b}; }
    friend SPRAT_INLINE Complex operator*(T a, Complex b) { return b * a; }
    friend SPRAT_INLINE Complex operator*(Complex a, Complex b) {
        using math::multiply_add;
        return {multiply_add(a.real, b.real, -(a.imag * b.imag)),
                multiply_add(a.real, b.imag, a.imag * b.real)};
    }
};

namespace math {

template <class T>
struct LaneTraits<Complex<T>> : LaneTraits<T> {
    static constexpr bool is_complex = true;
};

/// The complex type whose parts are those of a real or complex T.
template <class T>
using ComplexOf = Complex<RealOf<T>>;

template <class T>
SPRAT_INLINE T literal(double value) {
    return T(RealOf<T>(static_cast<ScalarOf<T>>(value)));
}

template <class T>
SPRAT_INLINE Complex<T> multiply_add(T a, Complex<T> b, Complex<T> c) {
    return {multiply_add(a, b.real, c.real), multiply_add(a, b.imag, c.imag)};
}

template <class T>
SPRAT_INLINE Complex<T> multiply_add(Complex<T> a, Complex<T> b, Complex<T> c) {
    return multiply_add(a.imag, Complex<T>(-b.imag, b.real), multiply_add(a.real, b, c));
}

template <class T>
SPRAT_INLINE T conjugate(T x) {
    if constexpr (is_complex<T>) x.imag = -x.imag;
    return x;
}

template <class T>
SPRAT_INLINE RealOf<T> real_part(T x) {
    if constexpr (is_complex<T>) {
        return x.real;
    } else {
        return x;
    }
}

/// Re(conj(a)·b) + c.
template <class T>
SPRAT_INLINE RealOf<T> add_real_product(T a, T b, RealOf<T> c) {
    if constexpr (is_complex<T>) {
        return multiply_add(a.imag, b.imag, multiply_add(a.real, b.real, c));
    } else {
        return multiply_add(a, b, c);
    }
}

/// Re(conj(a)·b).
template <class T>
SPRAT_INLINE RealOf<T> real_product(T a, T b) {
    if constexpr (is_complex<T>) {
        return multiply_add(a.imag, b.imag, a.real * b.real);
    } else {
        return a * b;
    }
}

template <class T>
SPRAT_INLINE RealOf<T> squared_magnitude(T x) {
    return real_product(x, x);
}

/// The larger of |Re x| and |Im x|: within √2 of |x|, and it cannot overflow.
template <class T>
SPRAT_INLINE RealOf<T> rough_magnitude(T x) {
    if constexpr (is_complex<T>) {
        return max(abs(x.real), abs(x.imag));
    } else {
        return abs(x);
    }
}

/// 1/x. A complex x must be safe to square.
template <class T>
SPRAT_INLINE T reciprocal(T x) {
    if constexpr (is_complex<T>) {
        return conjugate(x) * (RealOf<T>(1) / squared_magnitude(x));
    } else {
        return T(1) / x;
    }
}

}  // namespace math

template <class T>
SPRAT_INLINE Complex<T> select(const math::MaskOf<T>& condition, Complex<T> a, Complex<T> b) {
    using math::select;
    return {select(condition, a.real, b.real), select(condition, a.imag, b.imag)};
}

}  // namespace sprat
