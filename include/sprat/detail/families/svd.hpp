// A = UΣVᴴ by a team, what is built on it, and least squares, which needs it only for a cut-off.
#pragma once

#include <sprat/detail/teams/family.hpp>
#include <sprat/detail/teams/revealed_rank.hpp>
#include <sprat/detail/teams/svd.hpp>
#include <sprat/math/pseudo_invert.hpp>

namespace sprat::detail::families {
enum class Svd : std::uint8_t {
    thin,
    full,
    values,
    polar,
    rotation,
    inverse,
    inverse_and_rank,
    fit,
    fit_and_rank,
};
}

namespace sprat::detail::teams {

template <class T, class Team>
struct Routines<families::Svd, T, Team> {
    using Routine = families::Svd;
    using Real = RealOf<T>;
    using Setting = Cutoff;
    using Parts = Svd<T, Team>;

    struct Lines {
        union {
            typename Parts::Lines singular;
            typename RevealedRank<T, Team>::Lines elimination;
        };
        RealMemory<T, Team> weights, b_scales;
    };
    struct Tiles {
        Tile<T, Team> longer, shorter, result, projected_b;
    };

    template <class Supply>
    SPRAT_INLINE static constexpr Tiles take_tiles(Supply& supply, Routine routine) {
        return {supply.take(), supply.take(routine != Routine::values),
                supply.take(!gives_factors(routine)), supply.take(inverts(routine))};
    }

    /// Only the routines that invert read the cut-off.
    template <class Operands>
    SPRAT_INLINE static Status run(const Team& team, Lines& lines, Tiles tiles, Routine routine,
                                   Operands operand, const Cutoff& cutoff) {
        if (inverts(routine) && !cutoff.is_valid()) return Status::non_finite;
        if (inverts(routine) && !cutoff.is_set)
            return run_unit_free(team, lines, tiles, routine, operand);
        const int rows = operand(0).rows();
        const int cols = operand(0).cols();
        Parts parts(lines.singular, tiles.longer, tiles.shorter, rows, cols);
        const Status status =
            parts.decompose(operand(0), routine == Routine::values ? Vectors::none
                                        : routine == Routine::full ? Vectors::full
                                                                   : Vectors::thin);
        if (status != Status::ok) return status;
        if (gives_factors(routine))
            return store_factors(team, parts, routine != Routine::values, operand);

        // The others are Cᴴ·diag(weights)·X, where C and X are two of Uᴴ, Vᴴ and UᴴB.
        const auto weights = lines.weights();
        const auto y = tiles.result;
        const auto target = operand(fits_b(routine) ? 2 : 1);
        const ProductSize size{target.rows(), parts.rank(), target.cols()};
        choose_weights(team, parts, routine, cutoff, weights);
        auto x = inverts(routine) ? parts.uh() : parts.vh();
        if (fits_b(routine)) {
            load(team, operand(1), y);
            if (!normalize_columns(team, y, rows, size.cols, lines.b_scales()))
                return Status::non_finite;
            x = tiles.projected_b;
            multiply<As::is>(team, {parts.rank(), rows, size.cols}, parts.uh(), y, x);
        }
        multiply_weighted(team, size, inverts(routine) ? parts.vh() : parts.uh(), weights, x, y);
        if (inverts(routine)) {
            const Real rank = team.sum(0, parts.rank(), [=](const auto& at) {
                const auto zero = at.spread(Real(0));
                return select(at.load(weights) > zero, at.spread(Real(1)), zero);
            });
            return store_solution(team, lines, routine, operand, y, {}, parts.scale(), rank);
        }
        const Status first = conclude(team, y, target);
        if (routine != Routine::polar || first != Status::ok) return first;

        multiply_weighted(team, {cols, parts.rank(), cols}, parts.vh(), parts.values(), parts.vh(),
                          y);
        mirror_lower(team, y, cols);
        scale_columns(team, y, cols, cols, 1 / parts.scale(), {});
        return conclude(team, y, operand(2));
    }

private:
    SPRAT_INLINE static constexpr bool gives_factors(Routine routine) {
        return routine == Routine::thin || routine == Routine::full || routine == Routine::values;
    }
    SPRAT_INLINE static constexpr bool fits_b(Routine routine) {
        return routine == Routine::fit || routine == Routine::fit_and_rank;
    }
    SPRAT_INLINE static constexpr bool inverts(Routine routine) {
        return fits_b(routine) || routine == Routine::inverse ||
               routine == Routine::inverse_and_rank;
    }

    template <class Operands>
    SPRAT_INLINE static Status store_factors(const Team& team, const Parts& parts, bool has_vectors,
                                             Operands operand) {
        const auto value = [&](int k) { return parts.values()[parts.order()[k]] / parts.scale(); };
        if (!(value(0) < Limits<T>::infinity)) return Status::overflow;
        const auto values = operand(has_vectors ? 2 : 1);
        team.for_each(parts.rank(), [&](int k) { values.set(k, 0, value(k)); });
        if (!has_vectors) return Status::ok;
        team.store(parts.uh(), operand(1).adjoint(), parts.order());
        team.store(parts.vh(), operand(3), parts.order());
        return Status::ok;
    }

    /// What a routine puts between two of the factors, in place of Σ.
    SPRAT_INLINE static void choose_weights(const Team& team, const Parts& parts, Routine routine,
                                            const Cutoff& cutoff, Line<Real, Team> weights) {
        const Real largest = parts.values()[parts.order()[0]];
        team.for_each(padded(parts.rank()), [&](int k) {
            const Real value = parts.values()[k];
            Real weight = k < parts.rank() ? 1 : 0;
            if (routine == Routine::rotation && k == parts.order()[parts.rank() - 1])
                weight = parts.orientation();
            if (inverts(routine))
                weight = value > largest * static_cast<Real>(cutoff.relative) ? 1 / value : 0;
            weights.set(k, weight);
        });
    }

    /// Multiplies by `factor`, and each column by its entry of `own` if there is one.
    SPRAT_TEAM_STEP static void scale_columns(const Team& team, Tile<T, Team> m, int rows, int cols,
                                              Real factor, Line<Real, Team> own) {
        team.for_lanes(0, cols, [=](const auto& at) {
            const auto second = own.data != nullptr ? at.load(own) : at.spread(Real(1));
            change_rows(at, m, 0, padded(rows), [&](int, auto entry) {
                return times_both(entry, at.spread(factor), second);
            });
        });
    }

    /// Ends a routine that inverts. Its X is for `scale` times A, and for B over `b_scales`.
    template <class Operands>
    SPRAT_INLINE static Status store_solution(const Team& team, Lines& lines, Routine routine,
                                              Operands operand, Tile<T, Team> x, RowMap places,
                                              Real scale, Real rank) {
        const int place = fits_b(routine) ? 2 : 1;
        const auto target = operand(place);
        scale_columns(team, x, target.rows(), target.cols(), scale,
                      fits_b(routine) ? lines.b_scales() : Line<Real, Team>{});
        const Status status = conclude(team, x, target, places);
        if (routine == Routine::fit_and_rank || routine == Routine::inverse_and_rank)
            team.once([&] { operand(place + 1).set(0, 0, rank); });
        return status;
    }

    template <class Operands>
    SPRAT_TEAM_STEP static Status run_unit_free(const Team& team, Lines& lines, Tiles tiles,
                                                Routine routine, Operands operand) {
        const int rows = operand(0).rows();
        const int b_cols = fits_b(routine) ? operand(1).cols() : rows;
        RevealedRank<T, Team> parts(lines.elimination,
                                    {tiles.longer, tiles.shorter, tiles.result, tiles.projected_b},
                                    rows, operand(0).cols());
        if (!parts.factor(operand(0))) return Status::non_finite;
        const auto b = parts.right_sides();
        if (fits_b(routine)) {
            load(team, operand(1), b, parts.row_places());
            if (!normalize_columns(team, b, rows, b_cols, lines.b_scales()))
                return Status::non_finite;
        } else {
            set_identity(team, b, rows, parts.row_places());
        }
        parts.solve(b_cols);
        return store_solution(team, lines, routine, operand, parts.solution(),
                              parts.solution_places(), parts.scale(),
                              static_cast<Real>(parts.rank()));
    }
};

}  // namespace sprat::detail::teams
