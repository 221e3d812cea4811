// A = VΛVᴴ by a team, and what is built on it.
#pragma once

#include <sprat/detail/teams/eigh.hpp>
#include <sprat/detail/teams/family.hpp>
#include <sprat/detail/teams/graded.hpp>
#include <sprat/math/eigh_map.hpp>

namespace sprat::detail::families {
enum class Eigh : std::uint8_t { pairs, values, first_vector, transform, map };
}

namespace sprat::detail::teams {

template <class T, class Team>
struct Routines<families::Eigh, T, Team> {
    using Routine = families::Eigh;
    using Real = RealOf<T>;
    using Setting = Map;

    struct Lines {
        Spectrum<T, Team> spectrum;
        union {
            GradedLines<T, Team> graded;
            typename Eigh<T, Team>::Lines reflections;
            /// f(Λ), which may be complex.
            LineMemory<Complex<Real>, Team> mapped;
        };
    };
    struct Tiles {
        /// Vᴴ, with a row for each value.
        Tile<T, Team> vectors;
        /// Free until A is decomposed.
        Tile<T, Team> x;
        Tile<T, Team> product;
    };

    template <class Supply>
    SPRAT_INLINE static constexpr Tiles take_tiles(Supply& supply, Routine routine) {
        const bool has_x = routine == Routine::transform || routine == Routine::map;
        return {supply.take(), supply.take(has_x || Eigh<T, Team>::needs_spare_tile),
                supply.take(routine == Routine::transform)};
    }

    /// Only `map` reads `f`, which is a `Map` or the user's function of one eigenvalue.
    template <class Operands, class Function>
    SPRAT_INLINE static Status run(const Team& team, Lines& lines, Tiles tiles, Routine routine,
                                   Operands operand, const Function& f) {
        const auto a = operand(0);
        const int size = a.rows();
        const bool maps = routine == Routine::map;
        // A covariance in mixed units keeps its small values, wherever they matter.
        const bool is_accurate = (!maps || needs_small_values(f)) &&
                                 is_graded(team, lines.graded, a) &&
                                 decompose_graded(team, lines.graded, lines.spectrum, tiles.vectors,
                                                  a, maps && std::is_same_v<Function, Map>);
        Status status = is_accurate ? Status::ok
                                    : Eigh<T, Team>(lines.reflections, lines.spectrum,
                                                    tiles.vectors, tiles.x, size)
                                          .decompose(a, routine != Routine::values);
        const RowMap order{lines.spectrum.order};
        const bool transforms = routine == Routine::transform;
        if (transforms) {
            status = with_input(team, status, operand(1).adjoint(), tiles.x);
            if (status != Status::ok) return status;
            transform(team, tiles, {lines.spectrum.place_of}, size);
            status = conclude(team, tiles.x, operand(4), order);
        }
        if (status != Status::ok) return status;
        if (maps) return store_map(team, lines, tiles, f, is_accurate, operand(1));

        const int first = transforms ? 2 : 1;
        const bool has_values = routine != Routine::first_vector;
        if (has_values) {
            team.for_each(size, [&, target = operand(first)](int k) {
                target.set(k, 0, lines.spectrum.values()[order[k]]);
            });
        }
        if (routine != Routine::values)
            team.store(tiles.vectors, operand(first + int{has_values}).adjoint(), order);
        return Status::ok;
    }

private:
    SPRAT_INLINE static bool needs_small_values(const Map& map) {
        return map.kind != Map::Kind::exp;
    }
    template <class Function>
    SPRAT_INLINE static bool needs_small_values(const Function& /*f*/) {
        return true;
    }

    /// Replaces Bᴴ in `tiles.x` by VᴴBV, with its columns in order.
    SPRAT_INLINE static void transform(const Team& team, Tiles tiles, RowMap places, int size) {
        multiply_with<As::is>(
            team, {size, size, size}, tiles.vectors,
            [=](const auto& at, int k) { return at.load(tiles.x[k]); },
            [=](const auto& at, int row, auto entry) {
                at.store(tiles.product[places[row]], entry);
            });
        take_adjoint(team, tiles.product, size);
        multiply<As::is>(team, {size, size, size}, tiles.vectors, tiles.product, tiles.x);
    }

    /// Stores V·diag(weights)·Vᴴ.
    template <class Weight>
    SPRAT_INLINE static Status store_recomposed(const Team& team, Tiles tiles,
                                                Line<Weight, Team> weights,
                                                const Stored<Real>& target) {
        const int size = target.rows();
        multiply_weighted(team, {size, size, size}, tiles.vectors, weights, tiles.vectors, tiles.x);
        if constexpr (!is_complex<Weight>) mirror_lower(team, tiles.x, size);
        return conclude(team, tiles.x, target);
    }

    SPRAT_INLINE static Status store_map(const Team& team, Lines& lines, Tiles tiles,
                                         const Map& map, bool is_accurate,
                                         const Stored<Real>& target) {
        const int size = target.rows();
        const auto values = lines.spectrum.values();
        const Real lowest = values[lines.spectrum.order[0]];
        const Real highest = values[lines.spectrum.order[size - 1]];
        const math::SpectrumMap<Real> f(map, size, max(abs(lowest), abs(highest)));
        Verdict<Real> verdict;
        f.require_domain(lowest, verdict);
        // Reflections mix all rows, so every value has the rounding error of the largest.
        if (map.needs_nonzero())
            verdict.require(f.is_floored() || lowest > (is_accurate ? 0 : f.negligible()),
                            Status::singular);
        if (!verdict.is_ok()) return verdict.status();
        const auto mapped = lines.mapped().part(0);
        team.for_each(padded(size), [&](int k) {
            mapped.set(k, k < size ? f(values[k], lines.spectrum.place_of[k]) : 0);
        });
        return store_recomposed(team, tiles, mapped, target);
    }

    template <class Function>
    SPRAT_INLINE static Status store_map(const Team& team, Lines& lines, Tiles tiles,
                                         const Function& f, bool /*is_accurate*/,
                                         const Stored<Real>& target) {
        using Weight = decltype(f(Real()));
        const int size = target.rows();
        const Line<Weight, Team> mapped{lines.mapped.data};
        team.for_each(padded(size), [&](int k) {
            mapped.set(k, k < size ? f(lines.spectrum.values()[k]) : Weight(0));
        });
        if constexpr (is_complex<T> || !is_complex<Weight>) {
            return store_recomposed(team, tiles, mapped, target);
        } else {
            Status status = Status::ok;
            for (int part = 0; part < 2 && status == Status::ok; ++part)
                status = store_recomposed(team, tiles, mapped.part(part),
                                          {target.data + part, target.entries, false});
            return status;
        }
    }
};

}  // namespace sprat::detail::teams
