// AV = VΛ, for a general square A.
#pragma once

#include <sprat/math/equilibrate.hpp>
#include <sprat/math/exchange.hpp>
#include <sprat/math/schur.hpp>
#include <sprat/math/sign_rule.hpp>
#include <sprat/math/verdict.hpp>

namespace sprat {

/// T is a complex type.
template <class T, int N>
struct GeneralEigendecomposition {
    Vector<T, N> values;
    Matrix<T, N> vectors;
    math::StatusOf<T> status;
};

namespace math {

/// A square root. That of a real number is exactly real or exactly imaginary.
template <class Real>
SPRAT_INLINE Complex<Real> complex_sqrt(Complex<Real> z) {
    const Real larger = sqrt((sqrt(squared_magnitude(z)) + abs(z.real)) * Real(0.5));
    const Real smaller = z.imag / max(larger + larger, Real(Limits<Real>::tiny));
    return select(z.real < Real(0), Complex<Real>(smaller, larger), Complex<Real>(larger, smaller));
}

/// Makes the 2×2 block at k triangular, where there is one. A real block gets real eigenvalues or
/// exact conjugates, the one with the positive imaginary part first.
template <class Real, int N>
SPRAT_INLINE void split_block(Matrix<Complex<Real>, N>& h, Matrix<Complex<Real>, N>& q, int k,
                              const Matrix<Complex<Real>, 2>& block) {
    using C = Complex<Real>;
    const MaskOf<Real> is_block = rough_magnitude(block(1, 0)) > Real(0);
    const C half_gap = (block(0, 0) - block(1, 1)) * Real(0.5);
    const C mean = (block(0, 0) + block(1, 1)) * Real(0.5);
    C root = complex_sqrt(multiply_add(half_gap, half_gap, block(0, 1) * block(1, 0)));
    root = select(real_product(half_gap, root) < Real(0), -root,
                  root);  // So that the sum does not cancel.
    Givens<C>(half_gap + root, block(1, 0)).apply(h, q, k, k, k + 1);
    h(k, k) = select(is_block, mean + root, h(k, k));
    h(k + 1, k + 1) = select(is_block, mean - root, h(k + 1, k + 1));
    h(k + 1, k) = literal<C>(0);
}

/// The eigenvector of a triangular matrix for its kth diagonal entry, of about unit size.
template <class Real, int N>
SPRAT_INLINE Vector<Complex<Real>, N> triangular_eigenvector(const Matrix<Complex<Real>, N>& h,
                                                             int k, RealOf<Real> noise) {
    using C = Complex<Real>;
    Vector<C, N> x = zeros<C, N, 1>();
    x[k] = literal<C>(1);
    SPRAT_UNROLL
    for (int i = N - 2; i >= 0; --i) {
        if (i >= k) continue;
        C sum = literal<C>(0);
        SPRAT_UNROLL_INNER
        for (int j = 0; j < N; ++j) {
            if (j > i && j <= k) sum = multiply_add(h(i, j), x[j], sum);
        }
        // Equal eigenvalues are moved apart by rounding noise, so a defective matrix has vectors
        // too.
        const C gap = h(k, k) - h(i, i);
        x[i] = sum * reciprocal(select(rough_magnitude(gap) > noise, gap, C(noise)));
        const Real shrink = normalizer(max(rough_magnitude(x[i]), Real(1)));
        SPRAT_UNROLL_INNER
        for (int j = 0; j < N; ++j) {
            if (j >= i && j <= k) x[j] = x[j] * shrink;
        }
    }
    return x;
}

/// Of the leading size×size part of a matrix that is zero elsewhere.
template <class T, int N>
SPRAT_STEP GeneralEigendecomposition<ComplexOf<T>, N> eig_of_part(const Matrix<T, N>& a, int size,
                                                                  int max_sweeps = 40 * N) {
    using Real = RealOf<T>;
    using C = Complex<Real>;
    auto verdict = check_inputs(a);
    const Rescaling<Real> rescaling(a, 1 << 15);
    const Schur<T, N> schur(rescaling.apply(a), size, max_sweeps, verdict.is_ok());
    verdict.require(schur.has_converged, Status::not_converged);

    Matrix<C, N> h = cast<C>(schur.h);
    Matrix<C, N> q = cast<C>(schur.q);
    SPRAT_UNROLL
    for (int k = 0; k + 1 < N; ++k) {
        if (k + 1 < size)
            split_block(h, q, k,
                        Matrix<C, 2>{{h(k, k), h(k, k + 1), h(k + 1, k), h(k + 1, k + 1)}});
    }

    Vector<C, N> values;
    Vector<Real, N> keys;
    Matrix<C, N> vectors;
    const Real noise(Limits<T>::epsilon * (1 << 15));
    SPRAT_UNROLL
    for (int k = 0; k < N; ++k) {
        values[k] = h(k, k) + literal<C>(0);
        keys[k] = values[k].real;
        Vector<C, N> vector = zeros<C, N, 1>();
        if (k < size) vector = q * triangular_eigenvector(h, k, noise);
        scale_column(vector, 0, sign_of_column(vector, 0));
        SPRAT_UNROLL_INNER
        for (int i = 0; i < N; ++i) {
            // For a real matrix, the real part of a real eigenvalue's vector is one too, and the
            // conjugate of a pair's first vector is its second.
            if constexpr (!is_complex<T>) {
                vector[i].imag = select(values[k].imag == Real(0), Real(0), vector[i].imag);
                if (k > 0)
                    vector[i] =
                        select(values[k].imag < Real(0), conjugate(vectors(i, k - 1)), vector[i]);
            }
            vectors(i, k) = vector[i];
        }
    }
    SPRAT_UNROLL
    for (int k = 0; k < N; ++k) {
        Real squared_length(Limits<T>::tiny);
        SPRAT_UNROLL_INNER
        for (int i = 0; i < N; ++i)
            squared_length = add_real_product(vectors(i, k), vectors(i, k), squared_length);
        scale_column(vectors, k, C(inverse_sqrt(squared_length)));
    }

    Matrix<C, 1, N> sorted = transpose(rescaling.undo(values));
    sort_columns(size, keys, sorted, vectors);
    verdict.require(is_finite(sorted), Status::overflow);
    return {verdict.or_nan(transpose(sorted)), verdict.or_nan(vectors), verdict.status()};
}

}  // namespace math

/// AV = V·diag(values), in complex numbers. The values ascend by real part, and the columns of V
/// have unit length and follow the sign rule of `eigh`. A real A gives exactly real pairs of value
/// and vector, or exactly conjugate ones side by side. A defective A gets small residuals, with
/// nearly parallel vectors. Fails with `non_finite`, `not_converged` or `overflow`.
template <class T, int N, int Cols>
SPRAT_INLINE GeneralEigendecomposition<math::ComplexOf<T>, N> eig(const Matrix<T, N, Cols>& a) {
    static_assert(Cols == N, "eig(A) needs a square A");
    return math::eig_of_part(a, N);
}

}  // namespace sprat
