// The Kalman steps as operations, for a state of size N and a measurement of size M.
#pragma once

#include <sprat/math/kalman.hpp>
#include <sprat/ops/builtin.hpp>

namespace sprat::ops {

/// State x and p; inputs f and q.
template <class Real, int N>
struct KalmanPredict : Builtin<KalmanPredict<Real, N>, N, 1> {
    static constexpr const char* builtin = "kalman_predict";
    using Square = Matrix<Real, N>;
    using Signature =
        sprat::Signature<State<Vector<Real, N>>, State<Square>, In<Square>, In<Square>>;

    template <class T>
    SPRAT_INLINE auto operator()(Vector<T, N>& x, Matrix<T, N>& p, const Matrix<T, N>& f,
                                 const Matrix<T, N>& q) const {
        return kalman_predict(x, p, f, q);
    }
};

/// State x and p; inputs z, h and r.
template <class Real, int N, int M>
struct KalmanUpdate : Builtin<KalmanUpdate<Real, N, M>, N, 1> {
    static constexpr const char* builtin = "kalman_update";
    using Signature =
        sprat::Signature<State<Vector<Real, N>>, State<Matrix<Real, N>>, In<Vector<Real, M>>,
                         In<Matrix<Real, M, N>>, In<Matrix<Real, M>>>;

    template <class T>
    SPRAT_INLINE auto operator()(Vector<T, N>& x, Matrix<T, N>& p, const Vector<T, M>& z,
                                 const Matrix<T, M, N>& h, const Matrix<T, M>& r) const {
        return kalman_update(x, p, z, h, r);
    }
};

}  // namespace sprat::ops
