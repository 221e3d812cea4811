#pragma once

#include <sprat/math/eigh.hpp>

namespace sprat {

template <class T, int N>
struct EigenTransform {
    Vector<math::RealOf<T>, N> values;
    Matrix<T, N> vectors;
    Matrix<T, N> x;
    math::StatusOf<T> status;
};

namespace math {

template <class T, int N>
SPRAT_INLINE Solution<T, N> in_eigenbasis(const Eigendecomposition<T, N>& parts,
                                          const Matrix<T, N>& b) {
    auto verdict = check_inputs(b);
    verdict.include(parts.status);
    return conclude(verdict, adjoint(parts.vectors) * (b * parts.vectors));
}

}  // namespace math

/// `eigh` of A, then X = VᴴBV for any B. Fails as `eigh` does.
template <class T, int N>
SPRAT_INLINE EigenTransform<T, N> eigh_transform(const Matrix<T, N>& a, const Matrix<T, N>& b) {
    const Eigendecomposition<T, N> parts = eigh(a);
    const Solution<T, N> transformed = math::in_eigenbasis(parts, b);
    const Verdict<math::RealOf<T>> verdict(transformed.status);
    return {verdict.or_nan(parts.values), verdict.or_nan(parts.vectors), transformed.x,
            transformed.status};
}

}  // namespace sprat
