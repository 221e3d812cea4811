#include "kernels/compiled.hpp"

#include <sprat/describe.hpp>

#include "kernels/builtins.hpp"
#include "kernels/cpu/mover.hpp"
#include "kernels/teams.hpp"

namespace sprat::builtins {
namespace {

/// `on_cpu(set)` takes an `integral_constant`.
template <class OnCpu>
void attach_cpu_kernels(Operation& operation, OnCpu on_cpu) {
    using Set = InstructionSet;
    operation.cpu.fill(on_cpu(std::integral_constant<Set, Set::baseline>{}));
#if defined(SPRAT_WITH_WIDE_LANES)
    // These tables are themselves compiled for their instruction sets.
    if (best_instruction_set() >= Set::avx2)
        operation.cpu[1] = on_cpu(std::integral_constant<Set, Set::avx2>{});
    if (best_instruction_set() >= Set::avx512)
        operation.cpu[2] = on_cpu(std::integral_constant<Set, Set::avx512>{});
#endif
}

template <class T>
void attach_team_kernels(Operation& operation, Family family, Teams where) {
#if defined(SPRAT_WITH_CUDA)
    operation.cuda = cuda_team_kernels<T>(family, operation.team.size);
#endif
    if (where == Teams::on_gpu) return;
    attach_cpu_kernels(operation, [=](auto set) {
        CpuKernels kernels;
        kernels.team = cpu_team_kernel<T, set()>(family);
        return kernels;
    });
}

template <class... Operands>
constexpr bool can_be_staged(Signature<Operands...> signature) {
    return ((Operands::scalars <= cpu::max_operand_scalars) && ...) &&
           signature.scalars <= cpu::max_kernel_scalars;
}

template <class Part, bool HasGpuKernels, class... Ops>
void add_part(std::vector<Operation>& all, List<Ops...> /*unused*/) {
    static_assert(((sizeof(Ops) == parameter_bytes(Ops::builtin)) && ...),
                  "a kernel of one size reads the parameters of another");
    static_assert((can_be_staged(typename Ops::Signature{}) && ...));
    const std::array names{Ops::builtin...};
    const std::array operands{detail::kernel_operands(typename Ops::Signature{})...};
    for (int index = 0; index < static_cast<int>(names.size()); ++index) {
        Operation& operation = all.emplace_back();
        operation.name = names[index];
        operation.kernel_operands = operands[index];
        attach_cpu_kernels(operation, [=](auto set) { return cpu_kernels<Part, set()>(index); });
#if defined(SPRAT_WITH_CUDA)
        if constexpr (HasGpuKernels) operation.cuda = cuda_kernels<Part>(index);
#endif
    }
}

template <bool HasGpuKernels, class... Each>
std::vector<Operation> all_parts(List<Each...> /*unused*/) {
    std::vector<Operation> all;
    (add_part<Each, HasGpuKernels>(all, typename Each::Ops{}), ...);
    return all;
}

}  // namespace

const std::vector<Operation>& compiled() {
    static const auto* const all = new std::vector(all_parts<true>(Parts{}));
    return *all;
}

const std::vector<Operation>& compiled_for_cpu() {
    static const auto* const all = new std::vector(all_parts<false>(CpuParts{}));
    return *all;
}

void give_to_teams(Operation& operation, const cooperative::Plan& plan, Teams where) {
    operation.team = detail::team_call(operation.operands, plan);
    constexpr std::array<void (*)(Operation&, Family, Teams), 4> by_type{
        attach_team_kernels<Float>, attach_team_kernels<Double>, attach_team_kernels<ComplexFloat>,
        attach_team_kernels<ComplexDouble>};
    by_type.at(static_cast<std::size_t>(operation.operands[0].type.scalar))(operation, plan.family,
                                                                            where);
}

}  // namespace sprat::builtins
