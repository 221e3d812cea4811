// A⁻¹ = adj(A) / det(A) for 2×2 and 3×3, with every minor accurate to its last bits (Jeannerod,
// Louvet and Muller, "Further analysis of Kahan's algorithm for the accurate computation of 2×2
// determinants", 2013).
#pragma once

#include <sprat/math/algebra.hpp>

namespace sprat::math {

/// a·b − c·d without cancellation error (Kahan). Needs `has_fma`.
template <class T>
SPRAT_INLINE T difference_of_products(T a, T b, T c, T d) {
    const T rounded = c * d;
    return multiply_add(a, b, -rounded) + multiply_add(-c, d, rounded);
}

/// Whether `determinant`, a sum of terms with total magnitude `terms`, is more than rounding
/// error, and nothing that led to it can have overflowed or lost bits to underflow.
template <class T, int N>
SPRAT_INLINE MaskOf<T> is_trusted_determinant(const Matrix<T, N>& a, T determinant, T terms) {
    const T noise =
        multiply_add(terms, T(rounding_margin * Limits<T>::epsilon), T(1 / Limits<T>::square_safe));
    return abs(determinant) > noise && squared_norm(a) < T(Limits<T>::square_safe);
}

/// Returns where the result is within the contract.
template <class T>
SPRAT_INLINE MaskOf<T> invert_by_cofactors(const Matrix<T, 2>& a, Matrix<T, 2>& x) {
    const T determinant = difference_of_products(a(0, 0), a(1, 1), a(0, 1), a(1, 0));
    x = Matrix<T, 2>{{a(1, 1), -a(0, 1), -a(1, 0), a(0, 0)}} * reciprocal(determinant);
    return is_trusted_determinant(a, determinant, T(2) * abs(a(0, 1) * a(1, 0)));
}

template <class T>
SPRAT_INLINE MaskOf<T> invert_by_cofactors(const Matrix<T, 3>& a, Matrix<T, 3>& x) {
    Matrix<T, 3> adjugate;
    SPRAT_UNROLL
    for (int i = 0; i < 3; ++i) {
        SPRAT_UNROLL
        for (int j = 0; j < 3; ++j) {
            const int i1 = (i + 1) % 3;
            const int i2 = (i + 2) % 3;
            const int j1 = (j + 1) % 3;
            const int j2 = (j + 2) % 3;
            adjugate(j, i) = difference_of_products(a(i1, j1), a(i2, j2), a(i1, j2), a(i2, j1));
        }
    }
    const T first = a(0, 0) * adjugate(0, 0);
    const T second = a(0, 1) * adjugate(1, 0);
    const T determinant = multiply_add(a(0, 2), adjugate(2, 0), first + second);
    x = adjugate * reciprocal(determinant);
    // Where the sum cancels, the third term is no larger than the other two together.
    return is_trusted_determinant(a, determinant, T(2) * (abs(first) + abs(second)));
}

}  // namespace sprat::math
