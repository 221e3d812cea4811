// A = VΛVᵀ.
#pragma once

#include <sprat/math/eigh_3x3.hpp>
#include <sprat/math/jacobi.hpp>

namespace sprat {

template <class T, int N>
struct Eigendecomposition {
    Vector<T, N> values;
    Matrix<T, N> vectors;
    math::StatusOf<T> status;
};

namespace math {

/// Makes the entry of largest magnitude in each column positive.
template <class T, int N>
SPRAT_INLINE void apply_sign_rule(Matrix<T, N>& vectors) {
    SPRAT_UNROLL
    for (int j = 0; j < N; ++j) {
        T lowest = vectors(0, j);
        T highest = vectors(0, j);
        SPRAT_UNROLL
        for (int i = 1; i < N; ++i) {
            lowest = min(lowest, vectors(i, j));
            highest = max(highest, vectors(i, j));
        }
        const T sign = copy_sign(T(1), lowest + highest);
        // Adding zero clears −0, which would tell how many sweeps a lane's neighbours needed.
        SPRAT_UNROLL
        for (int i = 0; i < N; ++i) vectors(i, j) = multiply_add(vectors(i, j), sign, T(0));
    }
}

template <class T>
SPRAT_INLINE MaskOf<T> eigh_quickly(const Matrix<T, 3>& a, Vector<T, 3>& values,
                                    Matrix<T, 3>& vectors) {
    const MaskOf<T> accepted = eigh_3x3(a, values, vectors);
    apply_sign_rule(vectors);
    return accepted;
}

template <class T, int N>
SPRAT_INLINE StatusOf<T> eigh_carefully(const Matrix<T, N>& a, Vector<T, N>& values,
                                        Matrix<T, N>& vectors) {
    const Verdict<T> verdict = eigh_by_jacobi(a, values, vectors);
    apply_sign_rule(vectors);
    SPRAT_UNROLL
    for (int i = 0; i < N; ++i) values[i] = values[i] + T(0);
    values = verdict.or_nan(values);
    vectors = verdict.or_nan(vectors);
    return verdict.status();
}

}  // namespace math

/// A = VΛVᵀ for symmetric A, read from its lower triangle. The values ascend. The vectors are the
/// columns of V, each with its entry of largest magnitude positive. A failed item gets NaN and the
/// status `non_finite`, `not_converged` or `overflow`.
template <class T, int N>
SPRAT_INLINE Eigendecomposition<T, N> eigh(const Matrix<T, N>& a) {
    using math::all;
    using math::select;
    Eigendecomposition<T, N> careful;
    if constexpr (N == 3) {
        Eigendecomposition<T, N> quick;
        quick.status = Status::ok;
        const auto accepted = math::eigh_quickly(a, quick.values, quick.vectors);
        if (all(accepted)) return quick;
        careful.status = math::eigh_carefully(a, careful.values, careful.vectors);
        return {select(accepted, quick.values, careful.values),
                select(accepted, quick.vectors, careful.vectors),
                select(accepted, quick.status, careful.status)};
    } else {
        careful.status = math::eigh_carefully(a, careful.values, careful.vectors);
        return careful;
    }
}

}  // namespace sprat
