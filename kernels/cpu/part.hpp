// One part of the CPU's kernels. The build instantiates it for each family, type, instruction set
// and style, with the compiler flags that those need.
#pragma once

#include <sprat/detail/cpu/lane_kernel.hpp>
#include <sprat/detail/cpu/team_kernel.hpp>

#include "kernels/cpu/sizes.hpp"

namespace sprat::detail {
namespace {

/// A lean instruction set, such as x86-64's baseline, leaves to teams all that is not used most.
#if defined(SPRAT_LEAN)
constexpr bool is_lean = true;
#else
constexpr bool is_lean = false;
#endif

template <class Family, class T>
constexpr bool has_teams = !std::is_same_v<Family, families::Eig> &&
                           !(std::is_same_v<Family, families::Kalman> && math::is_complex<T>);

template <class... Operands>
constexpr bool can_be_staged(Signature<Operands...> signature) {
    return ((Operands::scalars <= LaneBlock::max_operand_scalars) && ...) &&
           signature.scalars <= LaneBlock::max_kernel_scalars;
}

/// `TeamFamily` is void for a part without teams.
template <class TeamFamily, class T, class... Ops>
constexpr auto table_of(List<Ops...> /*unused*/) {
    using namespace cpu::SPRAT_INSTRUCTION_SET;
    static_assert((can_be_staged(typename Ops::Signature{}) && ...));
    using Row = Compiled<CpuKernels>;
    if constexpr (std::is_void_v<TeamFamily>) {
        return std::array<Row, sizeof...(Ops)>{compiled<Ops>(kernels_of<Ops>())...};
    } else {
        return std::array{Row{Row::any_routine, {max_size}, team_kernels_of<TeamFamily, T>()},
                          compiled<Ops>(kernels_of<Ops>())...};
    }
}

}  // namespace

template <class Family, class T, int Set, Style TheStyle>
Part<CpuKernels> cpu_part() {
    using Unrolled = typename catalogue::OnCpu<Family, T>::Unrolled;
    using Compact = typename catalogue::OnCpu<Family, T>::Compact;
    constexpr bool is_compact = TheStyle == Style::compact;
    using Ops = std::conditional_t<
        is_compact, Joined<If<is_lean, Unrolled>, If<!is_lean || !has_teams<Family, T>, Compact>>,
        If<!is_lean, Unrolled>>;
    static constexpr auto table =
        table_of<std::conditional_t<has_teams<Family, T> && !is_compact, Family, void>, T>(Ops{});
    constexpr Part<CpuKernels> part(table.data(), table.size(), Memory::host);
    return part;
}

}  // namespace sprat::detail
