// The substitution of `math/solve_triangular.hpp`, by a team.
#pragma once

#include <sprat/detail/teams/family.hpp>
#include <sprat/detail/teams/product.hpp>
#include <sprat/math/solve_triangular.hpp>

namespace sprat::detail::families {
enum class Triangular : std::uint8_t { solution };
}

namespace sprat::detail::teams {

template <class T, class Team>
struct Routines<families::Triangular, T, Team> {
    using Routine = families::Triangular;
    using Real = RealOf<T>;
    using Setting = Triangle;

    struct Lines {
        RealMemory<T, Team> scales;
        LineMemory<T, Team> inverses;
    };
    struct Tiles {
        Tile<T, Team> t, x;
    };

    template <class Supply>
    SPRAT_INLINE static constexpr Tiles take_tiles(Supply& supply, Routine /*routine*/) {
        return {supply.take(), supply.take()};
    }

    template <class Operands>
    SPRAT_INLINE static Status run(const Team& team, Lines& lines, Tiles tiles, Routine /*routine*/,
                                   Operands operand, Triangle triangle) {
        const int size = operand(0).rows();
        const int cols = operand(1).cols();
        const bool is_forward = triangle.goes_forward();
        const auto scales = lines.scales();
        const auto inverses = lines.inverses();
        team.start_load(operand(0).adjoint(triangle.is_adjoint), tiles.t);
        load(team, operand(1), tiles.x);
        pad_to_quads(team, tiles.t, size, size);
        bool has_zero = false;
        team.for_each(padded(size), [&](int i) {
            const T diagonal = i < size ? tiles.t[i][i] : T(1);
            has_zero |= rough_magnitude(diagonal) == 0;
            scales.set(i, normalizer(rough_magnitude(diagonal)));
            inverses.set(i, reciprocal(diagonal * scales[i]));
        });
        const auto in_triangle = [=](const auto& at, int row) {
            return is_forward ? at.is_before(row + 1) : !at.is_before(row);
        };
        const bool is_input_finite = scale_rows(team, tiles.t, size, size, scales, in_triangle) &&
                                     scale_rows(team, tiles.x, size, cols, scales,
                                                [](const auto& at, int) { return at.inside(); });
        if (!is_input_finite) return Status::non_finite;
        if (team.any_member(has_zero)) return Status::singular;
        solve(team, tiles, inverses, size, cols, is_forward);
        return conclude(team, tiles.x, operand(2));
    }

private:
    /// Zeros the entries that do not count. Returns whether the others were finite.
    template <class Counts>
    SPRAT_TEAM_STEP static bool scale_rows(const Team& team, Tile<T, Team> m, int rows, int cols,
                                           Line<Real, Team> scales, Counts counts) {
        return team.bits(0, cols, [=](const auto& at) {
            auto zero = at.spread(Real(0));
            change_rows(at, m, 0, padded(rows), [&](int row, auto entry) {
                entry = select(counts(at, row), entry, at.spread(T(0)));
                zero = add_real_product(entry, at.spread(T(0)), zero);
                return entry * at.spread(scales.in_quad(row));
            });
            return !(zero == at.spread(Real(0)));
        }) == 0;
    }

    SPRAT_TEAM_STEP static void solve(const Team& team, Tiles tiles, Line<T, Team> inverses,
                                      int size, int cols, bool is_forward) {
        team.for_many_lanes(0, cols, [=](const auto& at) {
            const auto divide = [&](int row, auto entry) {
                return entry * at.spread(inverses[row]);
            };
            is_forward
                ? substitute<Direction::forward, As::is>(at, tiles.t, size, tiles.x, divide)
                : substitute<Direction::backward, As::is>(at, tiles.t, size, tiles.x, divide);
        });
    }
};

}  // namespace sprat::detail::teams
