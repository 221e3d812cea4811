// Runs a family's routine over a range of items, one at a time.
#pragma once

#include <sprat/detail/teams/family.hpp>

#if defined(__CUDA_ARCH__)

// As in lane_kernel.hpp.
namespace sprat::detail::cpu::baseline {
template <class Family, class T, class Setting>
CpuKernels team_kernels_of();
}

#else

#include <sprat/detail/cpu/team.hpp>

namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET {

template <class Family, class T, class Setting>
void team_kernel(const KernelArguments& arguments, const void* parameters, std::size_t begin,
                 std::size_t end) {
    using Workspace = teams::Workspace<Family, T, Team<T> >;
    const TeamCall& call = arguments.team;
    alignas(Team<T>::alignment) unsigned char
        memory[Workspace::bytes(Team<T>::width, Workspace::max_tiles)];
    // Lanes outside a matrix compute too, and subnormal leftovers would slow them down.
    __builtin_memset(memory, 0, Workspace::bytes(call.size, Workspace::max_tiles));
    for (std::size_t item = begin; item < end; ++item) {
        Workspace{memory, call.size}.run_item(
            arguments, item, static_cast<const Parameters<Setting>*>(parameters)->setting);
    }
}

template <class Family, class T,
          class Setting = typename teams::Routines<Family, T, Team<T> >::Setting>
constexpr CpuKernels team_kernels_of() {
    CpuKernels kernels;
    kernels.team = &team_kernel<Family, T, Setting>;
    return kernels;
}

}  // namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET

#endif
