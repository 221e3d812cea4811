// The routines that start from A = UΣVᴴ, and the least squares that do so if given a cut-off.
#pragma once

#include <sprat/cooperative/revealed_rank.hpp>
#include <sprat/cooperative/solves.hpp>
#include <sprat/cooperative/svd.hpp>
#include <sprat/math/pseudo_invert.hpp>

namespace sprat::cooperative {

template <class T, class Team, class Operands>
SPRAT_INLINE Status store_svd(const Team& team, const Svd<T, Team>& parts, bool has_vectors,
                              Operands operand) {
    const auto value = [&](int k) { return parts.values()[parts.order()[k]] / parts.scale(); };
    if (!(value(0) < Limits<T>::infinity)) return Status::overflow;
    const auto values = has_vectors ? operand(2) : operand(1);
    team.for_each(parts.rank(), [&](int k) { values.set(k, 0, value(k)); });
    if (!has_vectors) return Status::ok;
    team.store(parts.uh(), operand(1).adjoint(), parts.order());
    team.store(parts.vh(), operand(3), parts.order());
    return Status::ok;
}

/// What a routine puts between two of the factors, in place of Σ.
template <class T, class Team>
SPRAT_INLINE void choose_weights(const Team& team, const Svd<T, Team>& parts, Routine routine,
                                 Cutoff share, Line<RealOf<T>, Team> weights) {
    using Real = RealOf<T>;
    const Real cutoff = parts.values()[parts.order()[0]] * static_cast<Real>(share.relative);
    team.for_each(padded(parts.rank()), [&](int k) {
        const Real value = parts.values()[k];
        Real weight = k < parts.rank() ? 1 : 0;
        if (routine == Routine::nearest_rotation) {
            if (k == parts.order()[parts.rank() - 1]) weight = parts.orientation();
        } else if (routine != Routine::polar) {
            weight = value > cutoff ? 1 / value : 0;
        }
        weights.set(k, weight);
    });
}

template <class T, class Team>
SPRAT_TEAM_STEP void scale_columns(const Team& team, Tile<T, Team> m, int rows, int cols,
                                   RealOf<T> factor, Line<RealOf<T>, Team> own, bool has_own) {
    team.for_lanes(0, cols, [=](const auto& at) {
        const auto second = has_own ? at.load(own) : at.spread(RealOf<T>(1));
        change_rows(at, m, 0, padded(rows),
                    [&](int, auto entry) { return times_both(entry, at.spread(factor), second); });
    });
}

/// Ends a least squares routine, whose X is for `scale` times A and for B over `b_scales`.
template <class T, class Team, class Operands>
SPRAT_INLINE Status store_solution(const Team& team, Routine routine, Operands operand,
                                   Tile<T, Team> x, RowMap places, RealOf<T> scale,
                                   Line<RealOf<T>, Team> b_scales, int rank) {
    const auto target = fits_b(routine) ? operand(2) : operand(1);
    scale_columns(team, x, target.rows(), target.cols(), scale, b_scales, fits_b(routine));
    const Status status = conclude(team, x, target, places);
    if (routine == Routine::least_squares_with_rank || routine == Routine::pseudo_invert_with_rank)
        team.once(
            [&] { operand(fits_b(routine) ? 3 : 2).set(0, 0, static_cast<RealOf<T>>(rank)); });
    return status;
}

template <class T, class Team, class Operands>
SPRAT_TEAM_STEP Status run_unit_free(const Workspace<T, Team>& work, Routine routine,
                                     Operands operand) {
    const Team& team = work.team;
    const int rows = operand(0).rows();
    const int b_cols = fits_b(routine) ? operand(1).cols() : rows;
    const auto b_scales = work.reals(2);
    RevealedRank<T, Team> parts(work, rows, operand(0).cols());
    if (!parts.factor(operand(0))) return Status::non_finite;
    const auto b = parts.right_sides();
    if (fits_b(routine)) {
        load(team, operand(1), b, parts.row_places());
        if (!normalize_columns(team, b, rows, b_cols, b_scales)) return Status::non_finite;
    } else {
        set_identity(team, b, rows, parts.row_places());
    }
    parts.solve(b_cols);
    return store_solution(team, routine, operand, parts.solution(), parts.solution_places(),
                          parts.scale(), b_scales, parts.rank());
}

template <class T, class Team, class Operands>
SPRAT_INLINE Status run_svd(const Workspace<T, Team>& work, Routine routine, Operands operand,
                            Cutoff cutoff) {
    if (!cutoff.is_valid()) return Status::non_finite;
    if (takes_cutoff(routine) && !cutoff.is_set) return run_unit_free(work, routine, operand);
    const Team& team = work.team;
    const int rows = operand(0).rows();
    const int cols = operand(0).cols();
    Svd<T, Team> parts(work, rows, cols);
    const Status status =
        parts.decompose(operand(0), routine == Routine::svdvals    ? Vectors::none
                                    : routine == Routine::svd_full ? Vectors::full
                                                                   : Vectors::thin);
    if (status != Status::ok) return status;
    if (routine <= Routine::svdvals)
        return store_svd(team, parts, routine != Routine::svdvals, operand);

    // The others are Cᴴ·diag(weights)·X, for two of U, V and UᴴB.
    const auto weights = work.reals(1);
    const auto b_scales = work.reals(2);
    const auto y = work.template tile<2>();
    const bool has_b = fits_b(routine);
    const bool inverts = takes_cutoff(routine);
    const auto target = has_b ? operand(2) : operand(1);
    const Shape shape{target.rows(), parts.rank(), target.cols()};
    choose_weights(team, parts, routine, cutoff, weights);
    auto x = inverts ? parts.uh() : parts.vh();
    if (has_b) {
        load(team, operand(1), y);
        if (!normalize_columns(team, y, rows, shape.cols, b_scales)) return Status::non_finite;
        x = work.template tile<3>();
        multiply<As::is>(team, {parts.rank(), rows, shape.cols}, parts.uh(), y, x);
    }
    multiply_weighted(team, shape, inverts ? parts.vh() : parts.uh(), weights, x, y);
    if (inverts) {
        const auto rank = team.sum(0, parts.rank(), [=](const auto& at) {
            return select(at.load(weights) > at.spread(RealOf<T>(0)), at.spread(RealOf<T>(1)),
                          at.spread(RealOf<T>(0)));
        });
        return store_solution(team, routine, operand, y, {}, parts.scale(), b_scales,
                              static_cast<int>(rank));
    }
    const Status first = conclude(team, y, target);
    if (routine != Routine::polar || first != Status::ok) return first;

    multiply_weighted(team, {cols, parts.rank(), cols}, parts.vh(), parts.values(), parts.vh(), y);
    mirror_lower(team, y, cols);
    scale_columns(team, y, cols, cols, 1 / parts.scale(), b_scales, false);
    return conclude(team, y, operand(2));
}

}  // namespace sprat::cooperative
