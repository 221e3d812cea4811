// The two steps of a Kalman filter, in place. Covariances are read from their lower triangles and
// come out exactly symmetric. A step that fails leaves the state exactly as it was.
#pragma once

#include <sprat/math/cholesky.hpp>

namespace sprat {
namespace math {

template <class T, int N>
SPRAT_INLINE StatusOf<T> commit_state(Verdict<RealOf<T>> verdict, Vector<T, N>& x, Matrix<T, N>& p,
                                      const Vector<T, N>& new_x, const Matrix<T, N>& new_p) {
    verdict.require(is_finite(new_x) && is_lower_finite(new_p), Status::overflow);
    x = select(verdict.is_ok(), new_x, x);
    if constexpr (is_spilled<T, N * N>) {
        if (all(verdict.is_ok())) {
            p = new_p;
            return Status::ok;
        }
    }
    p = select(verdict.is_ok(), new_p, p);
    return verdict.status();
}

}  // namespace math

/// x ← Fx, P ← FPFᵀ + Q. Fails with `non_finite` or `overflow`.
template <class T, int N>
SPRAT_INLINE math::StatusOf<T> kalman_predict(Vector<T, N>& x, Matrix<T, N>& p,
                                              const Matrix<T, N>& f, const Matrix<T, N>& q) {
    auto verdict = math::check_inputs(x, f);
    verdict.require(math::is_lower_finite(p) && math::is_lower_finite(q), Status::non_finite);
    return math::commit_state(verdict, x, p, f * x,
                              math::hermitian_product(f * from_lower(p), f, q));
}

/// Takes in the measurement z = Hx + noise of covariance R. Fails with `non_finite`, `overflow`, or
/// `not_positive_definite` for HPHᵀ + R.
template <class T, int N, int M>
SPRAT_INLINE math::StatusOf<T> kalman_update(Vector<T, N>& x, Matrix<T, N>& p,
                                             const Vector<T, M>& z, const Matrix<T, M, N>& h,
                                             const Matrix<T, M>& r) {
    auto verdict = math::check_inputs(x, z, h);
    verdict.require(math::is_lower_finite(p) && math::is_lower_finite(r), Status::non_finite);
    const Matrix<T, N> covariance = from_lower(p);
    const Matrix<T, M, N> hp = h * covariance;
    const Matrix<T, M> innovation_covariance = math::hermitian_product(hp, h, r);
    verdict.require(math::is_lower_finite(innovation_covariance), Status::overflow);
    const math::Cholesky<T, M> factored(innovation_covariance);
    verdict.require(factored.is_definite(), Status::not_positive_definite);
    const Matrix<T, N, M> gain = adjoint(factored.solve(hp));
    // Joseph's form is a sum of two semidefinite terms. P − KHP cancels, and can turn indefinite.
    const Matrix<T, N> kept = identity<T, N>() - gain * h;
    return math::commit_state(verdict, x, p, x + gain * (z - h * x),
                              math::hermitian_product(kept * covariance, kept, sandwich(gain, r)));
}

}  // namespace sprat
