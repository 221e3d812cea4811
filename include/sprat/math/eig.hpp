// AV = VΛ, for a general square A.
//
// The pairs come from the balanced matrix. Balancing can spoil a vector's residual, and rarely a
// value (Watkins, "A case where balancing is harmful", 2006), so the residuals are checked. Where
// they are too large, the triangular form of A itself gives new vectors, or failing that new pairs.
#pragma once

#include <sprat/math/balance.hpp>
#include <sprat/math/sign_rule.hpp>
#include <sprat/math/triangular_form.hpp>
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

/// Gives an eigenvector of A unit length and its sign.
template <class T, int N, class C>
SPRAT_INLINE Vector<C, N> unit_eigenvector(Vector<C, N> x, C value) {
    using Real = RealOf<T>;
    x = x * normalizer(largest_magnitude(x));
    scale_column(x, 0, sign_of_column(x, 0));
    // For a real A, the real part of a real eigenvalue's vector is one too.
    SPRAT_UNROLL_INNER
    for (int i = 0; i < N; ++i) {
        if (!is_complex<T>) x[i].imag = select(value.imag == Real(0), Real(0), x[i].imag);
    }
    scale_column(x, 0, C(inverse_sqrt(squared_norm(x))));
    return x;
}

/// ‖Ax − λx‖², at the given scale.
template <class T, int N, class C>
SPRAT_INLINE RealOf<T> squared_residual(const Matrix<T, N>& a, const Rescaling<RealOf<T>>& scale,
                                        const Vector<C, N>& x, C value) {
    RealOf<T> total(0);
    SPRAT_UNROLL
    for (int i = 0; i < N; ++i) {
        C entry = -(scale.apply(value) * x[i]);
        SPRAT_UNROLL_INNER
        for (int j = 0; j < N; ++j) entry = multiply_add(scale.apply(a(i, j)), x[j], entry);
        total = add_real_product(entry, entry, total);
    }
    return total;
}

/// Of the leading size×size part of a matrix that is zero elsewhere.
template <class T, int N, class C>
SPRAT_STEP StatusOf<T> eig_of_part(const Matrix<T, N>& a, int size, Vector<C, N>& values,
                                   Matrix<C, N>& vectors, int max_sweeps = 40 * N) {
    using Real = RealOf<T>;
    enum Stage { balanced_pairs, new_vectors, new_pairs };
    auto verdict = check_inputs(a);
    const BlockTriangular<T, N> ordered(a, size);
    Matrix<T, N> matrix = ordered.matrix;
    const Vector<Real, N> scales = balance(matrix, ordered.blocks, verdict.is_ok());
    const Rescaling<Real> own_scale(a, 1 << 15);
    Rescaling<Real> scale(matrix, 1 << 15);
    // The contract allows 10·n·ε·‖A‖.
    Real allowed(0);
    SPRAT_UNROLL
    for (int i = 0; i < N * N; ++i) {
        const T entry = own_scale.apply(a[i]) * Real(6 * size * Limits<T>::epsilon);
        allowed = add_real_product(entry, entry, allowed);
        values[i / N] = vectors[i] = literal<C>(0);
    }

    TriangularForm<T, N> form;
    MaskOf<T> is_open = verdict.is_ok();
    int stage = balanced_pairs;
    SPRAT_ROLLED
    do {
        if (stage == new_vectors) {
            matrix = ordered.matrix;
            scale = own_scale;
        }
        if (stage != new_pairs) form.reduce(matrix, scale, size, max_sweeps, is_open);
        Real residual(0);
        SPRAT_UNROLL
        for (int k = 0; k < N; ++k) {
            if (k >= size) continue;
            const C value = stage == new_vectors ? C(values[k]) : scale.undo(form.value(k));
            Vector<C, N> x;
            if (stage == new_vectors) {
                SPRAT_UNROLL_INNER
                for (int i = 0; i < N; ++i) x[i] = vectors(i, k);
                x = form.improved(x, scale.apply(value), size);
            } else {
                x = form.vector(k);
                if (stage == balanced_pairs) x = scaled_rows(x, scales);
            }
            x = unit_eigenvector<T>(x, value);
            SPRAT_UNROLL_INNER
            for (int i = 0; i < N; ++i) {
                // The conjugate of a real pair's first vector is its second.
                if (!is_complex<T> && k > 0)
                    x[i] = select(value.imag < Real(0), conjugate(vectors(i, k - 1)), x[i]);
                vectors(i, k) = select(is_open, x[i], vectors(i, k));
            }
            // Adding zero clears −0.
            values[k] = select(is_open, value + literal<C>(0), values[k]);
            residual = residual + squared_residual(ordered.matrix, own_scale, x, value);
        }
        // Values that did not converge are no start for new vectors.
        SPRAT_UNROLL_INNER
        for (int k = 0; k < N; ++k)
            values[k] =
                select(is_open && !form.has_converged(), C(Real(Limits<T>::nan)), values[k]);
        is_open = is_open && !(form.has_converged() && residual <= allowed);
    } while (++stage <= new_pairs && any(is_open));
    verdict.require(!is_open || form.has_converged(), Status::not_converged);
    verdict.require(is_finite(values), Status::overflow);

    Vector<Real, N> keys;
    SPRAT_UNROLL
    for (int k = 0; k < N; ++k) keys[k] = values[k].real;
    ordered.restore_order_of_rows(vectors, size);
    sort_columns(size, keys, RowsOf<Vector<C, N>>{values}, vectors);
    verdict.blank(values);
    verdict.blank(vectors);
    return verdict.status();
}

}  // namespace math

/// AV = V·diag(values), in complex numbers. The values ascend by real part, and the columns of V
/// have unit length and follow the sign rule of `eigh`. A real A gives exactly real pairs of value
/// and vector, or exactly conjugate ones side by side. A defective A gets small residuals, with
/// nearly parallel vectors. Fails with `non_finite`, `not_converged` or `overflow`.
template <class T, int N, int Cols>
SPRAT_INLINE GeneralEigendecomposition<math::ComplexOf<T>, N> eig(const Matrix<T, N, Cols>& a) {
    static_assert(Cols == N, "eig(A) needs a square A");
    GeneralEigendecomposition<math::ComplexOf<T>, N> result;
    result.status = math::eig_of_part(a, N, result.values, result.vectors);
    return result;
}

}  // namespace sprat
