// Inverses, solves and determinants by a team: Gauss-Jordan elimination, or failing that LU.
#pragma once

#include <sprat/detail/teams/family.hpp>
#include <sprat/detail/teams/gauss_jordan.hpp>
#include <sprat/detail/teams/lu.hpp>
#include <sprat/math/log_determinant.hpp>

namespace sprat::detail::families {
enum class Lu : std::uint8_t { inverse, solution, determinant };
}

namespace sprat::detail::teams {

template <class T, class Team>
struct Routines<families::Lu, T, Team> {
    using Routine = families::Lu;
    using Real = RealOf<T>;
    using Setting = NoSetting;

    struct DeterminantLines {
        LineMemory<T, Team> fractions;
        RealMemory<T, Team> exponents;
    };
    struct Lines {
        union {
            typename GaussJordan<T, Team>::Lines quick;
            typename Lu<T, Team>::Lines careful;
        };
        union {
            RealMemory<T, Team> b_scales;
            DeterminantLines determinant;
        };
    };
    struct Tiles {
        Tile<T, Team> matrix, factors;
    };

    template <class Supply>
    SPRAT_INLINE static constexpr Tiles take_tiles(Supply& supply, Routine /*routine*/) {
        return {supply.take(), supply.take()};
    }

    template <class Operands>
    SPRAT_INLINE static Status run(const Team& team, Lines& lines, Tiles tiles, Routine routine,
                                   Operands operand, Setting /*unused*/) {
        const int size = operand(0).rows();
        if constexpr (works_column_by_column<T, Team>) {
            if (Team::Tuning::template prefers_gauss_jordan<T>(size, routine == Routine::solution,
                                                               routine == Routine::inverse) &&
                attempt(team, lines, tiles, routine, operand))
                return Status::ok;
        }
        Lu<T, Team> lu(lines.careful, tiles.matrix, tiles.factors, size);
        Status status = lu.factor(operand(0));
        if (status == Status::ok && routine != Routine::determinant)
            status = lu.check_regular(routine == Routine::inverse);
        if (routine == Routine::solution) {
            const auto b = operand(1);
            const auto undo = lines.b_scales();
            load(team, b, lu.columns(), lu.row_places());
            if (!normalize_columns(team, lu.columns(), size, b.cols(), undo))
                return Status::non_finite;
            if (status != Status::ok) return status;
            lu.solve(b.cols());
            return lu.store_solution(operand(2), [=](const auto& at, auto entry, auto factor) {
                return times_both(entry, factor, at.load(undo));
            });
        }
        if (status != Status::ok) return status;
        if (routine == Routine::inverse) {
            return lu.store_solution(
                operand(1), [](const auto&, auto entry, auto factor) { return entry * factor; });
        }
        store_determinant(team, lines.determinant, lu, operand);
        return Status::ok;
    }

private:
    /// Returns false if it wrote nothing.
    template <class Operands>
    SPRAT_TEAM_STEP static bool attempt(const Team& team, Lines& lines, Tiles tiles,
                                        Routine routine, Operands operand) {
        GaussJordan<T, Team> steps(lines.quick, tiles.matrix, tiles.factors, operand(0).rows());
        const bool needs_inverse = routine != Routine::determinant;
        constexpr bool has_forward_loop = Team::Tuning::template has_forward_loop<T, Team::width>;
        if (has_forward_loop && !needs_inverse) {
            if (!steps.template eliminate<has_forward_loop>(operand(0), false)) return false;
        } else if (!steps.template eliminate<false>(operand(0), needs_inverse)) {
            return false;
        }
        if (routine == Routine::solution) return steps.solve(operand(1), operand(2));
        if (routine == Routine::inverse) steps.store_inverse(operand(1));
        if (!needs_inverse) store_determinant(team, lines.determinant, steps, operand);
        return true;
    }

    /// Each member brings a pivot near one, so that their product stays in range.
    template <class Factors, class Operands>
    SPRAT_INLINE static void store_determinant(const Team& team, DeterminantLines& lines,
                                               const Factors& factors, Operands operand) {
        const int size = operand(0).rows();
        const auto fractions = lines.fractions();
        const auto exponents = lines.exponents();
        const Real parity = factors.parity();
        team.for_each(padded(size), [&](int k) {
            math::Determinant<T> own(1);
            if (k < size) own.multiply(factors.pivot(k), factors.scaling(k));
            fractions.set(k, own.fraction());
            exponents.set(k, own.exponent());
        });
        team.once([&] {
            Quad<T> products = filled<T, 4, 1>(T(1));
            Quad<Real> sums = zeros<Real, 4, 1>();
            SPRAT_ROLLED
            for (int first = 0; first < size; first += 4) {
                SPRAT_UNROLL_INNER
                for (int i = 0; i < 4; ++i) products[i] = products[i] * fractions.quad(first)[i];
                sums = sums + exponents.quad(first);
            }
            math::Determinant<T> determinant(parity);
            determinant.multiply((products[0] * products[1]) * (products[2] * products[3]),
                                 -((sums[0] + sums[1]) + (sums[2] + sums[3])));
            operand(1).set(0, 0, determinant.sign());
            operand(2).set(0, 0, determinant.log_abs());
        });
    }
};

}  // namespace sprat::detail::teams
