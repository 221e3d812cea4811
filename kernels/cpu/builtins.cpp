// Compiled once for each part of the list and each instruction set.
#include "kernels/cpu/builtins.hpp"

#include <sprat/cpu/lane_kernel.hpp>

namespace sprat::builtins {
namespace {

using Part = SPRAT_PART<SPRAT_REAL>;

template <class... Ops>
CpuKernels kernels_at(List<Ops...> /*unused*/, int index) {
    const CpuKernels table[] = {cpu::SPRAT_INSTRUCTION_SET::kernels_of<Ops>()...};
    return table[index];
}

}  // namespace

template <>
CpuKernels cpu_kernels<Part, InstructionSet::SPRAT_TABLE>(int index) {
    return kernels_at(Part::Ops{}, index);
}

}  // namespace sprat::builtins
