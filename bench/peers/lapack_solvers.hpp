#pragma once

#include <complex>
#include <tuple>
#include <vector>
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapacke.h>

#include "bench/peers/eigen_solvers.hpp"

#define SPRAT_LAPACK(real, complex)                                                      \
    std::get<type_index>(std::make_tuple(LAPACKE_s##real##_work, LAPACKE_d##real##_work, \
                                         LAPACKE_c##complex##_work, LAPACKE_z##complex##_work))

namespace sprat::bench {

/// The same calls as `EigenSolvers`, with LAPACK's workspaces made beforehand.
template <class Scalar>
class LapackSolvers : public Shapes<Scalar, Eigen::Dynamic> {
    using Base = Shapes<Scalar, Eigen::Dynamic>;

public:
    using typename Base::Real;
    using typename Base::Square;
    using typename Base::SquareMap;
    using typename Base::ValuesMap;
    static constexpr const char* name = "LAPACK";
    static constexpr bool has_eig = !std::is_floating_point_v<Scalar>;

    explicit LapackSolvers(int size)
        : n_(size),
          room_(16 * size * size + 256),
          copy_(size, size),
          work_(room_),
          reals_(room_),
          integers_(room_) {}

    void invert(SquareMap a, SquareMap x) {
        x = a;
        SPRAT_LAPACK(getrf, getrf)(order, n_, n_, x.data(), n_, integers_.data());
        SPRAT_LAPACK(getri, getri)(order, n_, x.data(), n_, integers_.data(), work_.data(), room_);
    }

    /// B may be X.
    void solve(SquareMap a, SquareMap b, SquareMap x) {
        copy_ = a;
        if (b.data() != x.data()) x = b;
        SPRAT_LAPACK(gesv, gesv)(order, n_, n_, copy_.data(), n_, integers_.data(), x.data(), n_);
    }

    void cholesky(SquareMap a, SquareMap l) {
        l = a.template triangularView<Eigen::Lower>();
        SPRAT_LAPACK(potrf, potrf)(order, 'L', n_, l.data(), n_);
    }

    std::pair<const Square&, int> factor(SquareMap a) {
        copy_ = a;
        SPRAT_LAPACK(getrf, getrf)(order, n_, n_, copy_.data(), n_, integers_.data());
        int parity = 1;
        for (int i = 0; i < n_; ++i) parity *= integers_[i] == i + 1 ? 1 : -1;
        return {copy_, parity};
    }

    void eigh(SquareMap a, ValuesMap values, SquareMap vectors) {
        syevd('V', (vectors = a).data(), values.data());
    }
    void eigvalsh(SquareMap a, ValuesMap values) { syevd('N', (copy_ = a).data(), values.data()); }

    void svd(SquareMap a, SquareMap u, ValuesMap values, SquareMap vh) {
        gesdd('A', (copy_ = a).data(), values.data(), u.data(), vh.data());
    }
    void svdvals(SquareMap a, ValuesMap values) {
        gesdd('N', (copy_ = a).data(), values.data(), nullptr, nullptr);
    }

    void eig(SquareMap a, Eigen::Map<typename Base::Column> values, SquareMap vectors) {
        const auto geev =
            std::get<type_index - 2>(std::pair(&LAPACKE_cgeev_work, &LAPACKE_zgeev_work));
        geev(order, 'N', 'V', n_, (copy_ = a).data(), n_, values.data(), nullptr, n_,
             vectors.data(), n_, work_.data(), room_, reals_.data());
    }

private:
    static constexpr int order = LAPACK_COL_MAJOR;
    static constexpr bool is_real = std::is_floating_point_v<Scalar>;
    static constexpr int type_index = (is_real ? 0 : 2) + (std::is_same_v<Real, float> ? 0 : 1);

    void syevd(char job, Scalar* a, Real* values) {
        const auto call = [&](auto... more_work) {
            SPRAT_LAPACK(syevd, heevd)(order, job, 'L', n_, a, n_, values, work_.data(), room_,
                                       more_work..., integers_.data(), room_);
        };
        if constexpr (is_real) {
            call();
        } else {
            call(reals_.data(), room_);
        }
    }

    void gesdd(char job, Scalar* a, Real* values, Scalar* u, Scalar* vh) {
        const auto call = [&](auto... more_work) {
            SPRAT_LAPACK(gesdd, gesdd)(order, job, n_, n_, a, n_, values, u, n_, vh, n_,
                                       work_.data(), room_, more_work..., integers_.data());
        };
        if constexpr (is_real) {
            call();
        } else {
            call(reals_.data());
        }
    }

    int n_;
    int room_;
    Square copy_;
    std::vector<Scalar> work_;
    std::vector<Real> reals_;
    std::vector<int> integers_;
};

/// At some sizes, solving for the identity is quicker than `getri`.
template <class Scalar>
struct LapackInverseBySolving : LapackSolvers<Scalar> {
    using typename LapackSolvers<Scalar>::SquareMap;
    using LapackSolvers<Scalar>::LapackSolvers;

    void invert(SquareMap a, SquareMap x) { this->solve(a, x.setIdentity(), x); }
};

}  // namespace sprat::bench

#undef SPRAT_LAPACK
