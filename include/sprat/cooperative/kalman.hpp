// The steps of `math/kalman.hpp`, for a team. The state is written last, and only on success.
#pragma once

#include <sprat/cooperative/solves.hpp>

namespace sprat::cooperative {

/// Takes three tiles to predict and four to update, or one fewer if the team `holds_products`.
template <class Real, class Team>
class Filter {
public:
    SPRAT_INLINE Filter(const Workspace<Real, Team>& work, const Stored<Real>& x,
                        const Stored<Real>& p)
        : work_(work), x_(x), p_(p), n_(x.rows()) {}

    SPRAT_INLINE Status predict(const Stored<Real>& f, const Stored<Real>& q) const {
        const Team& team = work_.team;
        const int n = n_;
        const auto ft = work_.template tile<0>();
        const auto pft = work_.template tile<in_place ? 1 : 2>();
        load_with_state(f, ft, new_p());
        team.for_lanes(0, n, [&](const auto& at) {
            at.store(new_x(), combine_rows(at, old_x(), InTile(ft), 0, n));
        });
        multiply<As::is>(team, {n, n, n}, new_p(), ft, pft);
        multiply<As::adjoint>(team, {n, n, n}, ft, pft, new_p());
        const auto noise = ft;
        load(team, q.lower(), noise);
        for_quads(team, n, n, [&](int row, int first) {
            if (first <= row)
                new_p()[row].set_quad(first, new_p()[row].quad(first) + noise[row].quad(first));
        });
        return Status::ok;
    }

    SPRAT_INLINE Status update(const Stored<Real>& z, const Stored<Real>& h,
                               const Stored<Real>& r) const {
        const Team& team = work_.team;
        const int n = n_;
        const int m = z.rows();
        const auto s = work_.template tile<0>();
        const auto p = work_.template tile<in_place ? 2 : 1>();
        const auto ht = work_.template tile<in_place ? 1 : 2>();
        const auto gain_t = work_.template tile<in_place ? 2 : 3>();
        const auto innovation = work_.reals(4);
        team.start_load(r.lower(), s);
        load_with_state(h, ht, p);
        load_vector(team, z, innovation);
        pad_to_quads(team, s, m, m);
        mirror_lower(team, s, m);
        multiply<As::adjoint>(team, {m, n, n}, ht, p, gain_t);
        multiply<As::is, true>(team, {m, n, m}, gain_t, ht, s);
        if (!is_finite(team, s, m, m)) return Status::overflow;
        const Cholesky<Real, Team> factored(work_, s, m);
        if (!factored.factor().is_definite) return Status::not_positive_definite;
        factored.solve(gain_t, n);
        team.for_lanes(0, m, [&](const auto& at) {
            at.store(innovation, at.load(innovation) - combine_rows(at, old_x(), InTile(ht), 0, n));
        });
        team.for_lanes(0, n, [&](const auto& at) {
            at.store(new_x(),
                     at.load(old_x()) + combine_rows(at, innovation, InTile(gain_t), 0, m));
        });

        // Joseph's form, in the tiles that have come free.
        const auto kept_t = s;
        const auto spare = ht;
        const auto noise = in_place ? s : spare;
        multiply_with<As::is>(
            team, {n, m, n}, ht, [=](const auto& at, int k) { return at.load(gain_t[k]); },
            [=](const auto& at, int row, auto entry) {
                at.store(kept_t[row], unit_entry<Real>(at, row < n ? row : -1) - entry);
            });
        if constexpr (in_place) load_hermitian(team, p_, new_p());
        multiply<As::is>(team, {n, n, n}, new_p(), kept_t, spare);
        multiply<As::adjoint>(team, {n, n, n}, kept_t, spare, new_p());
        load_hermitian(team, r, noise);
        multiply<As::is>(team, {m, m, n}, noise, gain_t, s);
        multiply<As::adjoint, true>(team, {n, m, n}, gain_t, s, new_p());
        return Status::ok;
    }

    SPRAT_INLINE Status commit() const {
        const Team& team = work_.team;
        if (!is_finite(team, new_x(), n_)) return Status::overflow;
        mirror_lower(team, new_p(), n_);
        const Status status = conclude(team, new_p(), p_);
        if (status == Status::ok) team.for_each(n_, [&](int i) { x_.set(i, 0, new_x()[i]); });
        return status;
    }

private:
    static constexpr bool in_place = Team::holds_products;

    SPRAT_INLINE Line<Real, Team> old_x() const { return work_.reals(2); }
    SPRAT_INLINE Line<Real, Team> new_x() const { return work_.reals(3); }
    SPRAT_INLINE Tile<Real, Team> new_p() const { return work_.template tile<1>(); }

    SPRAT_INLINE void load_with_state(const Stored<Real>& model, Tile<Real, Team> turned,
                                      Tile<Real, Team> p) const {
        const Team& team = work_.team;
        team.start_load(p_.lower(), p);
        team.start_load(model.adjoint(), turned);
        load_vector(team, x_, old_x());
        team.end_loads();
        pad_to_quads(team, turned, model.cols(), model.rows());
        pad_to_quads(team, p, n_, n_);
        mirror_lower(team, p, n_);
    }

    const Workspace<Real, Team>& work_;
    Stored<Real> x_;
    Stored<Real> p_;
    int n_;
};

/// Every input reaches the new state, so they are checked only if the step fails.
template <class Real, class Team, class Operands>
SPRAT_INLINE Status run_kalman(const Workspace<Real, Team>& work, Routine routine,
                               Operands operand) {
    const bool predicts = routine == Routine::kalman_predict;
    const Filter<Real, Team> filter(work, operand(0), operand(1));
    Status status = predicts ? filter.predict(operand(2), operand(3))
                             : filter.update(operand(2), operand(3), operand(4));
    if (status == Status::ok) status = filter.commit();
    if (status == Status::ok) return status;
    const int noise = predicts ? 3 : 4;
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
