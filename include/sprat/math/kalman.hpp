// The two steps of a Kalman filter, in place: x ← Fx with P ← FPFᵀ + Q, and x ← x + K(z − Hx) with
// P ← P − KHP, where K = PHᵀ(HPHᵀ + R)⁻¹. Covariances are read from their lower triangles and
// come out exactly symmetric. A step that fails leaves the state exactly as it was.
//
// Both steps work on the factors P = LDLᵀ, so the new P is a sum of semidefinite terms however
// much cancels (Bierman, "Factorization Methods for Discrete Sequential Estimation", 1977).
#pragma once

#include <sprat/math/equilibrate.hpp>
#include <sprat/math/semidefinite.hpp>

namespace sprat {
namespace math {

template <class T, int N>
SPRAT_INLINE StatusOf<T> commit_state(Verdict<T> verdict, Vector<T, N>& x, Matrix<T, N>& p,
                                      const Vector<T, N>& new_x, const Matrix<T, N>& new_p) {
    static_assert(!is_complex<T>, "the Kalman steps are for real matrices");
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

/// One column's share of a scalar measurement, in Bierman's update of LDLᵀ ("Factorization methods
/// for discrete sequential estimation", 1977). With f = Lᵀh, and from the last column to the first,
///
///     sⱼ = sⱼ₊₁ + dⱼfⱼ²,   lⱼ ← lⱼ − (fⱼ/sⱼ₊₁)·b,   b ← b + dⱼfⱼlⱼ,   dⱼ ← dⱼ·sⱼ₊₁/sⱼ.
///
/// s starts as the noise's variance and ends as the innovation's. The gain is b/s.
template <class T>
SPRAT_INLINE T inverse_variance(T s) {
    // While s is zero, so is b.
    return select(s >= T(Limits<T>::tiny), T(1) / s, T(0));
}
template <class T>
SPRAT_INLINE T updated_weight(T d, T s_before, T inverse_s_after) {
    return select(inverse_s_after > T(0), d * (s_before * inverse_s_after), d);
}

/// Whether an innovation's variance is more than the rounding in what earlier measurements left of
/// it. That matters only for a measurement without noise.
template <class T>
SPRAT_INLINE MaskOf<T> is_informative(T variance, T noise, T variance_before) {
    constexpr auto share = 1024 * Limits<T>::epsilon * Limits<T>::epsilon;
    return variance >= T(Limits<T>::tiny) &&
           (noise > T(0) || variance > variance_before * T(share));
}

/// Takes row i of H as a measurement with noise of its own, and adds to `correction`. Returns the
/// innovation's variance.
template <class T, int N, int M>
SPRAT_INLINE T take_measurement(Semidefinite<T, N>& p, const Matrix<T, M, N>& h, int i, T noise,
                                T innovation, Vector<T, N>& correction) {
    Vector<T, N> b;
    T s = noise;
    T inverse = inverse_variance(s);
    SPRAT_UNROLL
    for (int j = N - 1; j >= 0; --j) {
        const T f = p.times_column(h, i, j);
        const T share = -f * inverse;
        b[j] = p.d[j] * f;
        SPRAT_UNROLL
        for (int row = j + 1; row < N; ++row) {
            const T entry = p.l(row, j);
            p.l(row, j) = multiply_add(share, b[row], entry);
            b[row] = multiply_add(b[j], entry, b[row]);
        }
        const T before = s;
        s = multiply_add(b[j], f, s);
        inverse = inverse_variance(s);
        p.d[j] = updated_weight(p.d[j], before, inverse);
        innovation = multiply_add(-h(i, j), correction[j], innovation);
    }
    SPRAT_UNROLL_INNER
    for (int j = 0; j < N; ++j)
        correction[j] = multiply_add(b[j] * inverse, innovation, correction[j]);
    return s;
}

}  // namespace math

/// x ← Fx, P ← FPFᵀ + Q. Fails with `non_finite`, `overflow`, or `not_positive_definite` for a P or
/// a Q that is clearly indefinite.
template <class T, int N>
SPRAT_INLINE math::StatusOf<T> kalman_predict(Vector<T, N>& x, Matrix<T, N>& p,
                                              const Matrix<T, N>& f, const Matrix<T, N>& q) {
    using math::multiply_add;
    auto verdict = math::check_inputs(x, f);
    verdict.require(math::is_lower_finite(p) && math::is_lower_finite(q), Status::non_finite);
    const T lift = math::Semidefinite<T, N>(q, verdict).lift;
    const math::Semidefinite<T, N> factors(p, verdict);
    Matrix<T, N> fl;
    SPRAT_UNROLL
    for (int i = 0; i < N; ++i) {
        SPRAT_UNROLL
        for (int j = 0; j < N; ++j) fl(i, j) = factors.times_column(f, i, j);
    }
    Matrix<T, N> new_p = math::hermitian_product(math::scaled_columns(fl, factors.d), fl, q);
    SPRAT_UNROLL_INNER
    for (int i = 0; i < N; ++i) new_p(i, i) = multiply_add(lift, q(i, i), new_p(i, i));
    return math::commit_state(verdict, x, p, f * x, new_p);
}

/// Takes in the measurement z = Hx + noise of covariance R. Fails with `non_finite`, `overflow`, or
/// `not_positive_definite` for a P or an R that is clearly indefinite, and for a measurement
/// without noise of what is already known exactly.
template <class T, int N, int M>
SPRAT_INLINE math::StatusOf<T> kalman_update(Vector<T, N>& x, Matrix<T, N>& p,
                                             const Vector<T, M>& z, const Matrix<T, M, N>& h,
                                             const Matrix<T, M>& r) {
    using math::any, math::multiply_add;
    auto verdict = math::check_inputs(x, z, h);
    verdict.require(math::is_lower_finite(p) && math::is_lower_finite(r), Status::non_finite);
    const math::Semidefinite<T, M> noise(r, verdict);
    math::Semidefinite<T, N> factors(p, verdict);
    // In R's factors the measurements are independent, and can be taken one at a time.
    const Matrix<T, M, N> model = noise.decorrelated(h);
    const Vector<T, M> innovations = noise.decorrelated(z - h * x);
    Vector<T, N> correction = zeros<T, N, 1>();
    SPRAT_UNROLL
    for (int i = 0; i < M; ++i) {
        const T variance =
            math::take_measurement(factors, model, i, noise.d[i], innovations[i], correction);
        T before(0);
        SPRAT_UNROLL_INNER
        for (int j = 0; j < N; ++j) before = multiply_add(h(i, j) * p(j, j), h(i, j), before);
        verdict.require(variance < T(math::Limits<T>::infinity), Status::overflow);
        verdict.require(math::is_informative(variance, noise.d[i], before),
                        Status::not_positive_definite);
    }
    return math::commit_state(verdict, x, p, x + correction, factors.product());
}

}  // namespace sprat
