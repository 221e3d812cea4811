// The steps of `math/kalman.hpp`, for a team, on P = UᵀU. The state is written last, and only on
// success.
#pragma once

#include <sprat/detail/teams/cholesky.hpp>
#include <sprat/detail/teams/family.hpp>
#include <sprat/detail/teams/own_columns.hpp>
#include <sprat/math/kalman.hpp>

namespace sprat::detail::families {
enum class Kalman : std::uint8_t { predict, update };
}

namespace sprat::detail::teams {

template <class Real, class Team>
struct Routines<families::Kalman, Real, Team> {
    using Routine = families::Kalman;
    using Setting = NoSetting;

    struct MeasurementLines {
        LineMemory<Real, Team> weighted, shares, terms, variances;
    };
    struct Lines {
        LineMemory<Real, Team> state, modelled, weights, first_variances;
        union {
            CholeskyLines<Real, Team> factoring;
            MeasurementLines measurement;
        };
    };
    struct Tiles {
        Tile<Real, Team> factor;
        /// UFᵀ or UHᵀ.
        Tile<Real, Team> product;
        /// R's factor. Q's is only a check, so the product may overwrite it.
        Tile<Real, Team> noise;
        /// Fᵀ or Hᵀ.
        Tile<Real, Team> model;
    };

    template <class Supply>
    SPRAT_INLINE static constexpr Tiles take_tiles(Supply& supply, Routine routine) {
        const bool predicts = routine == Routine::predict;
        constexpr bool in_place = Team::multiplies_in_place;
        const auto factor = supply.take();
        const auto product = supply.take();
        const auto third = supply.take(!predicts || !in_place);
        const auto fourth = in_place ? product : supply.take(!predicts);
        return {factor, product, predicts ? product : third,
                predicts && !in_place ? third : fourth};
    }

    /// Every input reaches the new state, so they are checked only if the step fails.
    template <class Operands>
    SPRAT_INLINE static Status run(const Team& team, Lines& lines, Tiles tiles, Routine routine,
                                   Operands operand, Setting /*unused*/) {
        const bool predicts = routine == Routine::predict;
        const int noise = predicts ? 3 : 4;
        Routines filter(lines, tiles, operand(0), operand(1));
        const Status status = !filter.prepare(operand(noise - 1), operand(noise))
                                  ? Status::not_positive_definite
                              : predicts ? filter.predict(operand(noise))
                                         : filter.update(operand(2));
        if (status == Status::ok) return status;
        SPRAT_ROLLED
        for (int i = 0; i <= noise; ++i) {
            const auto input = operand(i);
            load(team, input, tiles.factor);
            if (i == 1 || i == noise) mirror_lower(team, tiles.factor, input.rows());
            if (!is_finite(team, tiles.factor, input.rows(), input.cols()))
                return Status::non_finite;
        }
        return status;
    }

private:
    SPRAT_INLINE Routines(Lines& lines, Tiles tiles, const Stored<Real>& x, const Stored<Real>& p)
        : lines_(lines), tiles_(tiles), x_(x), p_(p), n_(x.rows()) {}

    /// Factors P and the noise's covariance, and multiplies U by the transpose of F or H. Returns
    /// false if either covariance is clearly indefinite.
    SPRAT_INLINE bool prepare(const Stored<Real>& model, const Stored<Real>& noise) {
        SPRAT_ROLLED
        for (int i = 0; i < 2; ++i) {
            const Stored<Real> covariance = (i == 0 ? noise : p_).lower().adjoint();
            const auto tile = i == 0 ? tiles_.noise : tiles_.factor;
            const Real lift = factor_semidefinite(lines_.factoring, tile, covariance.rows(),
                                                  max_lift, [&] { load(team_, covariance, tile); });
            if (lift > max_lift) return false;
            if (i == 0) noise_lift_ = lift;
        }
        const auto turned = tiles_.model;
        team_.start_load(model.adjoint(), turned);
        load_vector(team_, x_, state());
        team_.end_loads();
        pad_to_quads(team_, turned, n_, model.rows());
        team_.for_lanes(0, model.rows(), [&](const auto& at) {
            at.store(modelled(), combine_rows(at, state(), InTile(turned), 0, n_));
        });
        multiply<As::is>(team_, {n_, n_, model.rows()}, tiles_.factor, turned, tiles_.product);
        return true;
    }

    SPRAT_INLINE Status predict(const Stored<Real>& q) const {
        const auto new_p = tiles_.factor;
        const auto noise = tiles_.product;
        multiply<As::adjoint>(team_, {n_, n_, n_}, tiles_.product, tiles_.product, new_p);
        load(team_, q.lower(), noise);
        if (noise_lift_ > 0) lift_diagonal(team_, noise, n_, noise_lift_);
        for_quads(team_, n_, n_, [&](int row, int first) {
            if (first <= row)
                new_p[row].set_quad(first, new_p[row].quad(first) + noise[row].quad(first));
        });
        return commit(modelled(), new_p);
    }

    SPRAT_INLINE Status update(const Stored<Real>& z) const {
        const int m = z.rows();
        team_.for_each(
            m, [&](int i) { innovations().set(i, z.template get<Real>(i, 0) - modelled()[i]); });
        team_.for_lanes(0, padded(n_), [&](const auto& at) {
            at.store(weights(), select(at.is_before(n_), at.spread(Real(1)), at.spread(Real(0))));
        });
        team_.for_lanes(0, m, [&](const auto& at) {
            at.store(first_variances(), squared_column_norm(at, tiles_.product, n_));
        });
        SPRAT_ROLLED
        for (int i = 0; i < m; ++i) {
            if (const Status status = take_measurement(i, m); status != Status::ok) return status;
        }
        multiply_weighted(team_, {n_, n_, n_}, tiles_.factor, weights(), tiles_.factor,
                          tiles_.product);
        return commit(state(), tiles_.product);
    }

    static constexpr Real max_lift = math::SemidefiniteLimits<Real>::max_lift;

    SPRAT_INLINE Line<Real, Team> state() const { return lines_.state(); }
    /// Fx or Hx, and then z − Hx.
    SPRAT_INLINE Line<Real, Team> modelled() const { return lines_.modelled(); }
    SPRAT_INLINE Line<Real, Team> innovations() const { return modelled(); }
    /// During an update, P = Uᵀ·diag(weights)·U.
    SPRAT_INLINE Line<Real, Team> weights() const { return lines_.weights(); }
    SPRAT_INLINE Line<Real, Team> first_variances() const { return lines_.first_variances(); }

    /// Bierman's recurrence, as in `math::take_measurement`. The later measurements' columns of UHᵀ
    /// undergo it as U's do, starting from their covariance with this one's noise.
    SPRAT_TEAM_STEP Status take_measurement(int i, int m) const {
        const auto weighted = lines_.measurement.weighted();
        const auto shares = lines_.measurement.shares();
        const auto terms = lines_.measurement.terms();
        const auto variances = lines_.measurement.variances();
        const int end = padded(n_);
        const Real deviation = tiles_.noise[i][i];
        team_.for_each(end, [&](int j) {
            const Real f = tiles_.product[j][i];
            shares.set(j, -f);
            weighted.set(j, weights()[j] * f);
            terms.set(j, weighted[j] * f);
        });
        team_.for_many_lanes(0, end, [&](const auto& at) {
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
        team_.for_own_lanes(0, n_, [&](const auto& at) {
            at.store(state(), at.load(state()) + correction(at, tiles_.factor, at.spread(Real(0))));
        });
        team_.for_own_lanes(i + 1, m, [&](const auto& at) {
            const auto shared_noise = at.load(tiles_.noise[i]) * at.spread(deviation);
            at.store(innovations(),
                     at.load(innovations()) - correction(at, tiles_.product, shared_noise));
        });
        team_.sync();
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
        if (!is_finite(team_, new_x, n_)) return Status::overflow;
        mirror_lower(team_, new_p, n_);
        const Status status = conclude(team_, new_p, p_);
        if (status == Status::ok) team_.for_each(n_, [&](int i) { x_.set(i, 0, new_x[i]); });
        return status;
    }

    Team team_{};
    Lines& lines_;
    Tiles tiles_;
    Stored<Real> x_;
    Stored<Real> p_;
    int n_;
    Real noise_lift_ = 0;
};

}  // namespace sprat::detail::teams
