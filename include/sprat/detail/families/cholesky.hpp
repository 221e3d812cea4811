// A = LLᴴ, and the distance bᴴA⁻¹b = ‖L⁻¹b‖², by a team.
#pragma once

#include <sprat/detail/teams/cholesky.hpp>
#include <sprat/detail/teams/family.hpp>

namespace sprat::detail::families {
enum class Cholesky : std::uint8_t { factor, distance };
}

namespace sprat::detail::teams {

template <class T, class Team>
struct Routines<families::Cholesky, T, Team> {
    using Routine = families::Cholesky;
    using Setting = NoSetting;

    struct Lines {
        CholeskyLines<T, Team> factoring;
        LineMemory<T, Team> b;
    };

    template <class Supply>
    SPRAT_INLINE static constexpr Tile<T, Team> take_tiles(Supply& supply, Routine /*routine*/) {
        return supply.take();
    }

    template <class Operands>
    SPRAT_INLINE static Status run(const Team& team, Lines& lines, Tile<T, Team> u, Routine routine,
                                   Operands operand, Setting /*unused*/) {
        const int size = operand(0).rows();
        const bool has_b = routine == Routine::distance;
        load(team, operand(0).lower().adjoint(), u);
        bool is_definite = false;
        if (has_b) {
            load_vector(team, operand(1), lines.b());
            const auto found =
                Cholesky<T, Team, Demand::regular>(lines.factoring, u, size).factor(lines.b());
            is_definite = found.is_definite;
            if (is_definite && found.distance < Limits<T>::infinity) {
                team.once([&] { operand(2).set(0, 0, found.distance); });
                return Status::ok;
            }
        } else if (Cholesky<T, Team, Demand::positive_pivots>(lines.factoring, u, size)
                       .factor()
                       .is_definite) {
            team.store(u, operand(1).adjoint(), {});
            return Status::ok;
        }
        load_hermitian(team, operand(0), u);
        const Status status = !is_finite(team, u, size, size) ? Status::non_finite
                              : is_definite                   ? Status::overflow
                                                              : Status::not_positive_definite;
        return has_b ? with_input(team, status, operand(1), u) : status;
    }
};

}  // namespace sprat::detail::teams
