// The sizes of entries, and scaling by powers of two, which rounds nothing.
#pragma once

#include <sprat/math/algebra.hpp>

namespace sprat::math {

/// The normal power of two that brings a non-negative x closest to [1, 2).
template <class T>
SPRAT_INLINE T normalizer(T x) {
    return inverse_power_of_two(min(max(x, T(Limits<T>::tiny)), T(Limits<T>::huge)));
}

/// 1/x, even for a complex x that is not safe to square.
template <class T>
SPRAT_INLINE T reciprocal_of_any(T x) {
    if constexpr (is_complex<T>) {
        const RealOf<T> scale = normalizer(rough_magnitude(x));
        return reciprocal(x * scale) * scale;
    } else {
        return reciprocal(x);
    }
}

/// The largest `rough_magnitude` of an entry.
template <class T, int Rows, int Cols>
SPRAT_INLINE RealOf<T> largest_magnitude(const Matrix<T, Rows, Cols>& a) {
    RealOf<T> largest = rough_magnitude(a[0]);
    SPRAT_UNROLL
    for (int i = 1; i < Rows * Cols; ++i) largest = max(largest, rough_magnitude(a[i]));
    return largest;
}

/// At least the row sums of |T⁻¹|, for one triangle of T. They are those of its comparison matrix,
/// which has −|tᵢⱼ| off the diagonal (Higham, "Accuracy and Stability of Numerical Algorithms",
/// 2002, section 8.3).
template <bool IsLower, class T, int N, class Diagonal>
SPRAT_INLINE Vector<RealOf<T>, N> inverse_row_bounds(const Matrix<T, N>& t,
                                                     const Vector<Diagonal, N>& inverse_diagonal) {
    Vector<RealOf<T>, N> sums;
    SPRAT_UNROLL
    for (int step = 0; step < N; ++step) {
        const int i = IsLower ? step : N - 1 - step;
        RealOf<T> sum(1);
        SPRAT_UNROLL
        for (int j = IsLower ? 0 : i + 1; j < (IsLower ? i : N); ++j)
            sum = multiply_add(rough_magnitude(t(i, j)), sums[j], sum);
        sums[i] = sum * rough_magnitude(inverse_diagonal[i]);
    }
    return sums;
}

/// Brings a matrix's largest entry near `target`, a power of two. It takes two factors, since a
/// subnormal matrix needs more than one can hold.
template <class Real>
class Rescaling {
public:
    template <class T, int Rows, int Cols>
    SPRAT_INLINE Rescaling(const Matrix<T, Rows, Cols>& a, ScalarOf<Real> target) {
        const Real largest = largest_magnitude(a);
        first_ = normalizer(largest * Real(1 / target));
        second_ = normalizer(largest * first_ * Real(1 / target));
    }

    /// To a number or a matrix.
    template <class Value>
    SPRAT_INLINE Value apply(Value a) const {
        return a * first_ * second_;
    }
    template <class Value>
    SPRAT_INLINE Value undo(Value a) const {
        return a * inverse_power_of_two(second_) * inverse_power_of_two(first_);
    }

private:
    Real first_;
    Real second_;
};

/// diag(factors)·A.
template <class T, int Rows, int Cols>
SPRAT_INLINE Matrix<T, Rows, Cols> scaled_rows(Matrix<T, Rows, Cols> a,
                                               const Vector<RealOf<T>, Rows>& factors) {
    SPRAT_UNROLL
    for (int i = 0; i < Rows; ++i) {
        SPRAT_UNROLL_INNER
        for (int j = 0; j < Cols; ++j) a(i, j) = a(i, j) * factors[i];
    }
    return a;
}

/// A·diag(factors).
template <class T, int Rows, int Cols, class Factor>
SPRAT_INLINE Matrix<T, Rows, Cols> scaled_columns(Matrix<T, Rows, Cols> a,
                                                  const Vector<Factor, Cols>& factors) {
    SPRAT_UNROLL
    for (int i = 0; i < Rows; ++i) {
        SPRAT_UNROLL_INNER
        for (int j = 0; j < Cols; ++j) a(i, j) = a(i, j) * factors[j];
    }
    return a;
}

/// `matrix` = diag(rows)·A·diag(columns), with entries of at most 4.
template <class T, int N>
struct Equilibrated {
    Matrix<T, N> matrix;
    Vector<RealOf<T>, N> rows;
    Vector<RealOf<T>, N> columns;
};

/// Row factors steer the pivoting. A covariance gets those of its correlation matrix, whatever its
/// units; any other matrix is scaled by the largest entry of each row.
template <class T, int N>
SPRAT_STEP Equilibrated<T, N> equilibrate(const Matrix<T, N>& a) {
    using Real = RealOf<T>;
    Vector<Real, N> units;
    SPRAT_UNROLL
    for (int i = 0; i < N; ++i) units[i] = sqrt(rough_magnitude(a(i, i)));
    const Real largest_unit = largest_magnitude(units);

    MaskOf<T> is_like_covariance = largest_unit > Real(0);
    Vector<Real, N> row_sizes = zeros<Real, N, 1>();
    SPRAT_UNROLL
    for (int i = 0; i < N; ++i) {
        SPRAT_UNROLL_INNER
        for (int j = 0; j < N; ++j) {
            const Real size = rough_magnitude(a(i, j));
            is_like_covariance = is_like_covariance && size * Real(0.5) <= units[i] * units[j];
            row_sizes[i] = max(row_sizes[i], size);
        }
    }

    Equilibrated<T, N> result;
    SPRAT_UNROLL
    for (int i = 0; i < N; ++i) {
        result.rows[i] =
            normalizer(select(is_like_covariance, units[i] * largest_unit, row_sizes[i]));
    }
    result.matrix = scaled_rows(a, result.rows);

    SPRAT_UNROLL
    for (int j = 0; j < N; ++j) {
        Real size = Real(0);
        SPRAT_UNROLL
        for (int i = 0; i < N; ++i) size = max(size, rough_magnitude(result.matrix(i, j)));
        result.columns[j] = normalizer(size);
    }
    result.matrix = scaled_columns(result.matrix, result.columns);
    return result;
}

}  // namespace sprat::math
