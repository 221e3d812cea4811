// Compiled once for each instruction set.
#include "kernels/builtins.hpp"

#include <sprat/cpu/executor.hpp>

namespace sprat::builtins {
namespace {

template <class... Ops>
CpuKernel kernel_at(List<Ops...> /*unused*/, int index) {
    static constexpr CpuKernel table[] = {&cpu::SPRAT_INSTRUCTION_SET::Executor<Ops>::run...};
    return table[index];
}

}  // namespace

template <>
CpuKernel cpu_kernel<InstructionSet::SPRAT_TABLE>(int index) {
    return kernel_at(All{}, index);
}

}  // namespace sprat::builtins
