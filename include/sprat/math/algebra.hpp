// The matrix algebra that formulas are written in. It works over any lane type.
#pragma once

#include <sprat/math/matrix.hpp>
#include <sprat/math/thresholds.hpp>
#include <sprat/math/tuning.hpp>

namespace sprat {

template <class T, int Rows, int Cols = Rows>
SPRAT_INLINE Matrix<T, Rows, Cols> filled(T value) {
    Matrix<T, Rows, Cols> result;
    SPRAT_UNROLL
    for (int i = 0; i < Rows * Cols; ++i) result[i] = value;
    return result;
}

template <class T, int Rows, int Cols = Rows>
SPRAT_INLINE Matrix<T, Rows, Cols> zeros() {
    return filled<T, Rows, Cols>(math::literal<T>(0));
}

template <class T, int Rows, int Cols = Rows>
SPRAT_INLINE Matrix<T, Rows, Cols> identity() {
    Matrix<T, Rows, Cols> result = zeros<T, Rows, Cols>();
    SPRAT_UNROLL
    for (int i = 0; i < (Rows < Cols ? Rows : Cols); ++i) result(i, i) = math::literal<T>(1);
    return result;
}

/// The same matrix over another type: a plain one in every lane, or a real one as complex.
template <class T, class From, int Rows, int Cols>
SPRAT_INLINE Matrix<T, Rows, Cols> cast(const Matrix<From, Rows, Cols>& a) {
    using Real = math::RealOf<T>;
    Matrix<T, Rows, Cols> result;
    SPRAT_UNROLL
    for (int i = 0; i < Rows * Cols; ++i) {
        if constexpr (math::is_complex<From>) {
            result[i] = T(Real(a[i].real), Real(a[i].imag));
        } else {
            result[i] = T(Real(a[i]));
        }
    }
    return result;
}

template <class T, int Rows, int Cols>
SPRAT_INLINE Matrix<T, Cols, Rows> transpose(const Matrix<T, Rows, Cols>& a) {
    Matrix<T, Cols, Rows> result;
    SPRAT_UNROLL
    for (int i = 0; i < Rows * Cols; ++i) result(i % Cols, i / Cols) = a[i];
    return result;
}

/// The conjugate transpose.
template <class T, int Rows, int Cols>
SPRAT_INLINE Matrix<T, Cols, Rows> adjoint(const Matrix<T, Rows, Cols>& a) {
    Matrix<T, Cols, Rows> result = transpose(a);
    SPRAT_UNROLL
    for (int i = 0; i < Rows * Cols; ++i) result[i] = math::conjugate(result[i]);
    return result;
}

/// The Hermitian matrix that has the lower triangle of `a`.
template <class T, int N>
SPRAT_INLINE Matrix<T, N> from_lower(const Matrix<T, N>& a) {
    Matrix<T, N> result;
    SPRAT_UNROLL
    for (int i = 0; i < N; ++i) {
        result(i, i) = T(math::real_part(a(i, i)));
        SPRAT_UNROLL
        for (int j = 0; j < i; ++j) {
            result(i, j) = a(i, j);
            result(j, i) = math::conjugate(a(i, j));
        }
    }
    return result;
}

/// The Height×Width part of `a` that starts at (Row, Col).
template <int Row, int Col, int Height, int Width, class T, int Rows, int Cols>
SPRAT_INLINE Matrix<T, Height, Width> block(const Matrix<T, Rows, Cols>& a) {
    static_assert(Row >= 0 && Col >= 0 && Row + Height <= Rows && Col + Width <= Cols,
                  "block<Row, Col, Height, Width> reaches outside the matrix");
    Matrix<T, Height, Width> result;
    SPRAT_UNROLL
    for (int i = 0; i < Height * Width; ++i) result[i] = a(Row + i / Width, Col + i % Width);
    return result;
}

/// `a` cut off or padded with zeros.
template <int Height, int Width, class T, int Rows, int Cols>
SPRAT_INLINE Matrix<T, Height, Width> resized(const Matrix<T, Rows, Cols>& a) {
    Matrix<T, Height, Width> result;
    SPRAT_UNROLL
    for (int i = 0; i < Height * Width; ++i) {
        result[i] =
            i / Width < Rows && i % Width < Cols ? T(a(i / Width, i % Width)) : math::literal<T>(0);
    }
    return result;
}

template <int Row, int Col, class T, int Rows, int Cols, int Height, int Width>
SPRAT_INLINE void set_block(Matrix<T, Rows, Cols>& a, const Matrix<T, Height, Width>& part) {
    static_assert(Row >= 0 && Col >= 0 && Row + Height <= Rows && Col + Width <= Cols,
                  "set_block<Row, Col> reaches outside the matrix");
    SPRAT_UNROLL
    for (int i = 0; i < Height * Width; ++i) a(Row + i / Width, Col + i % Width) = part[i];
}

template <class T, int Rows, int Cols>
SPRAT_INLINE Matrix<T, Rows, Cols> operator-(Matrix<T, Rows, Cols> a) {
    SPRAT_UNROLL
    for (int i = 0; i < Rows * Cols; ++i) a[i] = -a[i];
    return a;
}

template <class T, int Rows, int Cols, int OtherRows, int OtherCols>
SPRAT_INLINE Matrix<T, Rows, Cols> operator+(Matrix<T, Rows, Cols> a,
                                             const Matrix<T, OtherRows, OtherCols>& b) {
    static_assert(Rows == OtherRows && Cols == OtherCols, "A + B and A - B need equal shapes");
    SPRAT_UNROLL
    for (int i = 0; i < Rows * Cols; ++i) a[i] = a[i] + b[i];
    return a;
}

template <class T, int Rows, int Cols, int OtherRows, int OtherCols>
SPRAT_INLINE Matrix<T, Rows, Cols> operator-(const Matrix<T, Rows, Cols>& a,
                                             const Matrix<T, OtherRows, OtherCols>& b) {
    return a + -b;
}

template <class T, int Rows, int Cols>
SPRAT_INLINE Matrix<T, Rows, Cols> operator*(Matrix<T, Rows, Cols> a, math::RealOf<T> factor) {
    SPRAT_UNROLL
    for (int i = 0; i < Rows * Cols; ++i) a[i] = a[i] * factor;
    return a;
}

template <class T, int Rows, int Cols>
SPRAT_INLINE Matrix<T, Rows, Cols> operator*(math::RealOf<T> factor,
                                             const Matrix<T, Rows, Cols>& a) {
    return a * factor;
}

namespace math {

template <class T, int Rows, int Inner, int OtherInner, int Cols>
SPRAT_INLINE T row_times_column(const Matrix<T, Rows, Inner>& a, int row,
                                const Matrix<T, OtherInner, Cols>& b, int col) {
    static_assert(Inner == OtherInner, "A * B needs as many columns in A as rows in B");
    T sum = a(row, 0) * b(0, col);
    SPRAT_UNROLL_INNER
    for (int k = 1; k < Inner; ++k) sum = multiply_add(a(row, k), b(k, col), sum);
    return sum;
}

/// A·Bᴴ + C, where that is known to be Hermitian: half the work, and exactly Hermitian. C is read
/// from its lower triangle.
template <class T, int N, int Inner>
SPRAT_INLINE Matrix<T, N> hermitian_product(const Matrix<T, N, Inner>& a,
                                            const Matrix<T, N, Inner>& b,
                                            const Matrix<T, N>& c = zeros<T, N>()) {
    Matrix<T, N> result;
    SPRAT_UNROLL
    for (int i = 0; i < N; ++i) {
        SPRAT_UNROLL
        for (int j = 0; j <= i; ++j) {
            T sum = c(i, j);
            SPRAT_UNROLL_INNER
            for (int k = 0; k < Inner; ++k) sum = multiply_add(a(i, k), conjugate(b(j, k)), sum);
            if (i == j) sum = T(real_part(sum));
            result(j, i) = conjugate(sum);
            result(i, j) = sum;
        }
    }
    return result;
}

}  // namespace math

template <class T, int Rows, int Inner, int OtherInner, int Cols>
SPRAT_INLINE Matrix<T, Rows, Cols> operator*(const Matrix<T, Rows, Inner>& a,
                                             const Matrix<T, OtherInner, Cols>& b) {
    Matrix<T, Rows, Cols> result;
    SPRAT_UNROLL
    for (int i = 0; i < Rows; ++i) {
        SPRAT_UNROLL
        for (int j = 0; j < Cols; ++j) result(i, j) = math::row_times_column(a, i, b, j);
    }
    return result;
}

/// A·B·Aᴴ for Hermitian B, read from its lower triangle. The result is exactly Hermitian.
template <class T, int Rows, int Inner, int OtherRows, int OtherCols>
SPRAT_INLINE Matrix<T, Rows> sandwich(const Matrix<T, Rows, Inner>& a,
                                      const Matrix<T, OtherRows, OtherCols>& b) {
    static_assert(OtherRows == Inner && OtherCols == Inner,
                  "sandwich(A, B) needs a square B with as many rows as A has columns");
    return math::hermitian_product(a * from_lower(b), a);
}

/// Σ conj(aᵢⱼ)·bᵢⱼ.
template <class T, int Rows, int Cols, int OtherRows, int OtherCols>
SPRAT_INLINE T dot(const Matrix<T, Rows, Cols>& a, const Matrix<T, OtherRows, OtherCols>& b) {
    static_assert(Rows == OtherRows && Cols == OtherCols, "dot(A, B) needs equal shapes");
    using math::multiply_add;
    T sum = math::conjugate(a[0]) * b[0];
    SPRAT_UNROLL
    for (int i = 1; i < Rows * Cols; ++i) sum = multiply_add(math::conjugate(a[i]), b[i], sum);
    return sum;
}

namespace math {

/// Σ Re(conj(aᵢⱼ)·bᵢⱼ), where B is A or zero. A CPU core has no other threads to hide the latency
/// of one long sum, so a large matrix of lanes has several.
template <bool IsByZero, class T, int Rows, int Cols>
SPRAT_INLINE RealOf<T> sum_in_chains(const Matrix<T, Rows, Cols>& a) {
    constexpr int chains = is_spilled<T, Rows * Cols> ? 8 : 1;
    Vector<RealOf<T>, chains> sums = zeros<RealOf<T>, chains, 1>();
    SPRAT_UNROLL
    for (int first = 0; first < Rows * Cols; first += chains) {
        SPRAT_UNROLL_INNER
        for (int i = 0; i < chains; ++i) {
            if (first + i >= Rows * Cols) break;
            const T entry = a[first + i];
            sums[i] = add_real_product(entry, IsByZero ? literal<T>(0) : T(entry), sums[i]);
        }
    }
    SPRAT_UNROLL_INNER
    for (int i = chains - 1; i > 0; --i) sums[(i - 1) / 2] = sums[(i - 1) / 2] + sums[i];
    return sums[0];
}

}  // namespace math

/// Σ |aᵢⱼ|².
template <class T, int Rows, int Cols>
SPRAT_INLINE math::RealOf<T> squared_norm(const Matrix<T, Rows, Cols>& a) {
    return math::sum_in_chains<false>(a);
}

/// The matrix of the cross product: skew(v)·w = v × w.
template <class T>
SPRAT_INLINE Matrix<T, 3> skew(const Vector<T, 3>& v) {
    const T zero = math::literal<T>(0);
    return {{zero, -v[2], v[1], v[2], zero, -v[0], -v[1], v[0], zero}};
}

/// `a` in the lanes where the condition holds, `b` in the others. Lanes cannot branch.
template <class T, int Rows, int Cols>
SPRAT_INLINE Matrix<T, Rows, Cols> select(const math::MaskOf<T>& condition, Matrix<T, Rows, Cols> a,
                                          const Matrix<T, Rows, Cols>& b) {
    using math::select;
    SPRAT_UNROLL
    for (int i = 0; i < Rows * Cols; ++i) a[i] = select(condition, a[i], b[i]);
    return a;
}

}  // namespace sprat
