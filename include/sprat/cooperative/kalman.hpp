// The steps of `math/kalman.hpp`, for a team. The state is written last, and only on success.
#pragma once

#include <sprat/cooperative/solves.hpp>

namespace sprat::cooperative {

template <class Real, class Team>
SPRAT_TEAM_STEP bool load_finite(const Team& team, const Stored<Real>& source, Line<Real, Team> v) {
    load_vector(team, source, v);
    return is_finite(team, v, source.rows());
}

template <class Real, class Team>
SPRAT_INLINE bool load_covariance(const Team& team, const Stored<Real>& source,
                                  Tile<Real, Team> m) {
    load_hermitian(team, source, m);
    return is_finite(team, m, source.rows(), source.rows());
}

/// The new x goes to reals 3 and the new P to tile 1.
template <class Real, class Team, class Operands>
SPRAT_INLINE Status predict(const Workspace<Real, Team>& work, int n, Operands operand) {
    const Team& team = work.team;
    const auto ft = work.template tile<0>();
    const auto p = work.template tile<1>();
    const auto pft = work.template tile<2>();
    if (with_input(team, Status::ok, operand(2).adjoint(), ft) != Status::ok)
        return Status::non_finite;
    multiply<As::is>(team, {n, n, n}, p, ft, pft);
    if (!load_covariance(team, operand(3), p)) return Status::non_finite;
    multiply<As::adjoint>(team, {n, n, n}, ft, pft, p, true);
    team.for_lanes(0, n, [&](const auto& at) {
        at.store(work.reals(3), combine_rows(at, work.reals(2), InTile(ft), 0, n));
    });
    return Status::ok;
}

template <class Real, class Team, class Operands>
SPRAT_INLINE Status update(const Workspace<Real, Team>& work, int n, Operands operand) {
    const Team& team = work.team;
    const int m = operand(2).rows();
    const auto ht = work.template tile<0>();
    const auto p = work.template tile<1>();
    const auto gain_t = work.template tile<2>();
    const auto s = work.template tile<3>();
    const auto x = work.reals(2);
    const auto innovation = work.reals(4);
    if (!load_finite(team, operand(2), innovation) || !load_covariance(team, operand(4), s) ||
        with_input(team, Status::ok, operand(3).adjoint(), ht) != Status::ok) {
        return Status::non_finite;
    }
    multiply<As::adjoint>(team, {m, n, n}, ht, p, gain_t);
    multiply<As::is>(team, {m, n, m}, gain_t, ht, s, true);
    if (!is_finite(team, s, m, m)) return Status::overflow;
    const Cholesky<Real, Team> factored(work, s, m);
    if (!factored.factor().is_definite) return Status::not_positive_definite;
    factored.solve(gain_t, n);
    team.for_lanes(0, m, [=](const auto& at) {
        at.store(innovation, at.load(innovation) - combine_rows(at, x, InTile(ht), 0, n));
    });
    team.for_lanes(0, n, [&](const auto& at) {
        at.store(work.reals(3), at.load(x) + combine_rows(at, innovation, InTile(gain_t), 0, m));
    });

    // Joseph's form, in the tiles that have come free.
    const auto kept_t = s;
    const auto spare = ht;
    multiply_with<As::is>(
        team, {n, m, n}, ht, [=](const auto& at, int k) { return at.load(gain_t[k]); },
        [=](const auto& at, int row, auto entry) {
            at.store(kept_t[row], unit_entry<Real>(at, row < n ? row : -1) - entry);
        });
    multiply<As::is>(team, {n, n, n}, p, kept_t, spare);
    multiply<As::adjoint>(team, {n, n, n}, kept_t, spare, p);
    load_hermitian(team, operand(4), spare);
    multiply<As::is>(team, {m, m, n}, spare, gain_t, s);
    multiply<As::adjoint>(team, {n, m, n}, gain_t, s, p, true);
    return Status::ok;
}

template <class Real, class Team, class Operands>
SPRAT_INLINE Status run_kalman(const Workspace<Real, Team>& work, Routine routine,
                               Operands operand) {
    const Team& team = work.team;
    const int n = operand(0).rows();
    const auto p = work.template tile<1>();
    if (!load_finite(team, operand(0), work.reals(2)) || !load_covariance(team, operand(1), p))
        return Status::non_finite;
    Status status =
        routine == Routine::kalman_predict ? predict(work, n, operand) : update(work, n, operand);
    if (status != Status::ok) return status;
    if (!is_finite(team, work.reals(3), n)) return Status::overflow;
    mirror_lower(team, p, n);
    status = conclude(team, p, operand(1));
    if (status == Status::ok)
        team.for_each(n, [&](int i) { operand(0).set(i, 0, work.reals(3)[i]); });
    return status;
}

}  // namespace sprat::cooperative
