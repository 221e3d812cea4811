// The Kalman steps, for a state of size n and a measurement of size m.
#pragma once

#include <sprat/detail/families/kalman.hpp>

namespace sprat {
namespace detail::catalogue {

struct KalmanPredict : Defined<families::Kalman::predict> {
    static constexpr const char* name = "kalman_predict";
    static constexpr const char* summary = "x ← Fx and P ← FPFᵀ + Q.";
    static constexpr OperandSpec operands[]{state("x", "n"), state("p", "nn", hermitian),
                                            input("f", "nn"), input("q", "nn", hermitian)};
    static constexpr bool takes_complex = false;

    template <class X, class P>
    SPRAT_INLINE static auto compute(const Given& /*unused*/, X& x, P& p, const P& f, const P& q) {
        return kalman_predict(x, p, f, q);
    }
};

struct KalmanUpdate : Defined<families::Kalman::update> {
    static constexpr const char* name = "kalman_update";
    static constexpr const char* summary =
        "x and P after the measurement z = Hx + noise of covariance R.";
    static constexpr OperandSpec operands[]{state("x", "n"), state("p", "nn", hermitian),
                                            input("z", "m"), input("h", "mn"),
                                            input("r", "mm", definite)};
    static constexpr bool takes_complex = false;

    template <class X, class P, class Z, class H, class R>
    SPRAT_INLINE static auto compute(const Given& /*unused*/, X& x, P& p, const Z& z, const H& h,
                                     const R& r) {
        return kalman_update(x, p, z, h, r);
    }
};

}  // namespace detail::catalogue

namespace ops {
template <class Real, int N>
using KalmanPredict = detail::Builtin<detail::catalogue::KalmanPredict, Real, N>;
template <class Real, int N, int M>
using KalmanUpdate = detail::Builtin<detail::catalogue::KalmanUpdate, Real, N, M>;
}  // namespace ops

namespace batch {
template <class Where, class X, class P, class F, class Q>
auto kalman_predict(Where where, View<X> x, View<P> p, View<F> f, View<Q> q, Span<Status> status) {
    return batch::apply(where, ops::KalmanPredict<typename X::Element, X::rows>{}, x, p, f, q,
                        status);
}
template <class Where, class X, class P, class Z, class H, class R>
auto kalman_update(Where where, View<X> x, View<P> p, View<Z> z, View<H> h, View<R> r,
                   Span<Status> status) {
    return batch::apply(where, ops::KalmanUpdate<typename X::Element, X::rows, Z::rows>{}, x, p, z,
                        h, r, status);
}
}  // namespace batch

}  // namespace sprat
