// Runs an operation over a range of items, one at a time.
#pragma once

#include <cstring>
#include <sprat/cooperative/run.hpp>

#if defined(__CUDA_ARCH__)

// As in lane_kernel.hpp.
namespace sprat::cpu::baseline {
template <cooperative::Family Kind, class T, class Parameters>
void team_kernel(const KernelArguments& arguments, const void* parameters, std::size_t begin,
                 std::size_t end);
}

#else

#include <sprat/cpu/team.hpp>

namespace sprat::cpu::SPRAT_INSTRUCTION_SET {

template <cooperative::Family Kind, class T, class Parameters>
void team_kernel(const KernelArguments& arguments, const void* parameters, std::size_t begin,
                 std::size_t end) {
    using Members = Team<T>;
    using Workspace = cooperative::Workspace<T, Members>;
    alignas(Members::alignment) math::RealOf<T>
        memory[Workspace::bytes(Members::width, cooperative::max_tiles) / sizeof(math::RealOf<T>)];
    // Lanes outside a matrix compute too, and subnormal leftovers would slow them down.
    std::memset(memory, 0, Workspace::bytes(arguments.team.size, cooperative::max_tiles));
    const Workspace work({}, memory, arguments.team.size);
    for (std::size_t item = begin; item < end; ++item)
        cooperative::run_item<Kind>(work, arguments, item,
                                    *static_cast<const Parameters*>(parameters));
}

}  // namespace sprat::cpu::SPRAT_INSTRUCTION_SET

#endif
