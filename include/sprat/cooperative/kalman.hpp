// The steps of `math/kalman.hpp`, for a team, on P = UᵀU. The state is written last, and only on
// success.
#pragma once

#include <sprat/cooperative/solves.hpp>
#include <sprat/math/kalman.hpp>

namespace sprat::cooperative {

/// Takes three tiles to predict and four to update, or one fewer if the team `holds_products`.
template <class Real, class Team>
class Filter {
public:
    SPRAT_INLINE Filter(const Workspace<Real, Team>& work, const Stored<Real>& x,
                        const Stored<Real>& p, bool predicts)
        : work_(work), x_(x), p_(p), n_(x.rows()), predicts_(predicts) {}

    /// Factors P and the noise's covariance, and multiplies U by the transpose of F or H. Returns
    /// false if either covariance is clearly indefinite.
    SPRAT_INLINE bool prepare(const Stored<Real>& model, const Stored<Real>& noise) {
        const Team& team = work_.team;
        SPRAT_ROLLED
        for (int i = 0; i < 2; ++i) {
            const Stored<Real> covariance = (i == 0 ? noise : p_).lower().adjoint();
            const auto tile = i == 0 ? noise_factor() : factor();
            const Real lift = factor_semidefinite(work_, tile, covariance.rows(), max_lift,
                                                  [&] { load(team, covariance, tile); });
            if (lift > max_lift) return false;
            if (i == 0) noise_lift_ = lift;
        }
        const auto turned = Team::holds_products ? product()
                            : predicts_          ? work_.template tile<2>()
                                                 : work_.template tile<3>();
        team.start_load(model.adjoint(), turned);
        load_vector(team, x_, state());
        team.end_loads();
        pad_to_quads(team, turned, n_, model.rows());
        team.for_lanes(0, model.rows(), [&](const auto& at) {
            at.store(modelled(), combine_rows(at, state(), InTile(turned), 0, n_));
        });
        multiply<As::is>(team, {n_, n_, model.rows()}, factor(), turned, product());
        return true;
    }

    SPRAT_INLINE Status predict(const Stored<Real>& q) const {
        const Team& team = work_.team;
        const auto new_p = factor();
        const auto noise = product();
        multiply<As::adjoint>(team, {n_, n_, n_}, product(), product(), new_p);
        load(team, q.lower(), noise);
        if (noise_lift_ > 0) lift_diagonal(team, noise, n_, noise_lift_);
        for_quads(team, n_, n_, [&](int row, int first) {
            if (first <= row)
                new_p[row].set_quad(first, new_p[row].quad(first) + noise[row].quad(first));
        });
        return commit(modelled(), new_p);
    }

    SPRAT_INLINE Status update(const Stored<Real>& z) const {
        const Team& team = work_.team;
        const int m = z.rows();
        team.for_each(
            m, [&](int i) { innovations().set(i, z.template get<Real>(i, 0) - modelled()[i]); });
        team.for_lanes(0, padded(n_), [&](const auto& at) {
            at.store(weights(), select(at.is_before(n_), at.spread(Real(1)), at.spread(Real(0))));
        });
        team.for_lanes(0, m, [&](const auto& at) {
            at.store(first_variances(), squared_column_norm(at, product(), n_));
        });
        SPRAT_ROLLED
        for (int i = 0; i < m; ++i) {
            if (const Status status = take_measurement(i, m); status != Status::ok) return status;
        }
        multiply_weighted(team, {n_, n_, n_}, factor(), weights(), factor(), product());
        return commit(state(), product());
    }

private:
    static constexpr Real max_lift = math::SemidefiniteLimits<Real>::max_lift;

    SPRAT_INLINE Tile<Real, Team> factor() const { return work_.template tile<0>(); }
    /// UFᵀ or UHᵀ.
    SPRAT_INLINE Tile<Real, Team> product() const { return work_.template tile<1>(); }
    /// Q's is only a check, and is then overwritten.
    SPRAT_INLINE Tile<Real, Team> noise_factor() const {
        return predicts_ ? product() : work_.template tile<2>();
    }
    SPRAT_INLINE Line<Real, Team> state() const { return work_.reals(2); }
    /// Fx or Hx, and then z − Hx.
    SPRAT_INLINE Line<Real, Team> modelled() const { return work_.reals(3); }
    SPRAT_INLINE Line<Real, Team> innovations() const { return modelled(); }
    /// During an update, P = Uᵀ·diag(weights)·U.
    SPRAT_INLINE Line<Real, Team> weights() const { return work_.reals(4); }
    SPRAT_INLINE Line<Real, Team> first_variances() const { return work_.vector(0); }

    /// Bierman's recurrence, as in `math::take_measurement`. The later measurements' columns of UHᵀ
    /// undergo it as U's do, starting from their covariance with this one's noise.
    SPRAT_TEAM_STEP Status take_measurement(int i, int m) const {
        const Team& team = work_.team;
        const auto weighted = work_.reals(0);
        const auto shares = work_.reals(1);
        const auto terms = work_.reals(5);
        const auto variances = work_.reals(6);
        const int end = padded(n_);
        const Real deviation = noise_factor()[i][i];
        team.for_each(end, [&](int j) {
            const Real f = product()[j][i];
            shares.set(j, -f);
            weighted.set(j, weights()[j] * f);
            terms.set(j, weighted[j] * f);
        });
        team.for_many_lanes(0, end, [&](const auto& at) {
            Real s = deviation * deviation;
            auto before = at.spread(s);
            for_rows_upwards(end, [&](int j) {
                before = select(at.is(j), at.spread(s), before);
                s += terms.in_quad(j);
            });
            const auto after = before + at.load(terms);
            at.store(shares, at.load(shares) * math::inverse_variance(before));
            at.store(weights(), math::updated_weight(at.load(weights()), before,
                                                     math::inverse_variance(after)));
            at.store(variances, after);
        });
        const Real variance = variances[0];
        if (!(variance < Limits<Real>::infinity)) return Status::overflow;
        if (!math::is_informative(variance, deviation * deviation, first_variances()[i]))
            return Status::not_positive_definite;

        const Real innovation = innovations()[i];
        const auto correction = [&](const auto& at, Tile<Real, Team> tile, auto b) {
            for_rows_upwards(end, [&](int j) {
                const auto entry = at.load(tile[j]);
                at.overwrite(tile[j], multiply_add(at.spread(shares.in_quad(j)), b, entry));
                b = multiply_add(at.spread(weighted.in_quad(j)), entry, b);
            });
            return b * at.spread(1 / variance) * at.spread(innovation);
        };
        team.for_own_lanes(0, n_, [&](const auto& at) {
            at.store(state(), at.load(state()) + correction(at, factor(), at.spread(Real(0))));
        });
        team.for_own_lanes(i + 1, m, [&](const auto& at) {
            const auto shared_noise = at.load(noise_factor()[i]) * at.spread(deviation);
            at.store(innovations(),
                     at.load(innovations()) - correction(at, product(), shared_noise));
        });
        team.sync();
        return Status::ok;
    }

    template <class Visit>
    SPRAT_INLINE static void for_rows_upwards(int end, Visit visit) {
        SPRAT_ROLLED
        for (int first = end - 4; first >= 0; first -= 4) {
            SPRAT_UNROLL_INNER
            for (int i = 3; i >= 0; --i) visit((first & ~3) + i);
        }
    }

    SPRAT_INLINE Status commit(Line<Real, Team> new_x, Tile<Real, Team> new_p) const {
        const Team& team = work_.team;
        if (!is_finite(team, new_x, n_)) return Status::overflow;
        mirror_lower(team, new_p, n_);
        const Status status = conclude(team, new_p, p_);
        if (status == Status::ok) team.for_each(n_, [&](int i) { x_.set(i, 0, new_x[i]); });
        return status;
    }

    const Workspace<Real, Team>& work_;
    Stored<Real> x_;
    Stored<Real> p_;
    int n_;
    bool predicts_;
    Real noise_lift_ = 0;
};

/// Every input reaches the new state, so they are checked only if the step fails.
template <class Real, class Team, class Operands>
SPRAT_INLINE Status run_kalman(const Workspace<Real, Team>& work, Routine routine,
                               Operands operand) {
    const bool predicts = routine == Routine::kalman_predict;
    const int noise = predicts ? 3 : 4;
    Filter<Real, Team> filter(work, operand(0), operand(1), predicts);
    const Status status = !filter.prepare(operand(noise - 1), operand(noise))
                              ? Status::not_positive_definite
                          : predicts ? filter.predict(operand(noise))
                                     : filter.update(operand(2));
    if (status == Status::ok) return status;
    const auto m = work.template tile<0>();
    SPRAT_ROLLED
    for (int i = 0; i <= noise; ++i) {
        const auto input = operand(i);
        load(work.team, input, m);
        if (i == 1 || i == noise) mirror_lower(work.team, m, input.rows());
        if (!is_finite(work.team, m, input.rows(), input.cols())) return Status::non_finite;
    }
    return status;
}

}  // namespace sprat::cooperative
