#include "kernels/compiled.hpp"

#include <sprat/describe.hpp>

#include "kernels/cpu/builtins.hpp"
#include "kernels/cpu/mover.hpp"
#include "kernels/cuda/builtins.hpp"
#include "kernels/teams.hpp"

namespace sprat::builtins {
namespace {

/// `for_set(set)` takes an `integral_constant`.
template <class ForSet>
CpuCode cpu_code(ForSet for_set) {
    using Set = InstructionSet;
    CpuCode code;
    code.fill(for_set(std::integral_constant<Set, Set::baseline>{}));
#if defined(SPRAT_WITH_WIDE_LANES)
    // These tables are themselves compiled for their instruction sets.
    if (best_instruction_set() >= Set::avx2)
        code[1] = for_set(std::integral_constant<Set, Set::avx2>{});
    if (best_instruction_set() >= Set::avx512)
        code[2] = for_set(std::integral_constant<Set, Set::avx512>{});
#endif
    return code;
}

template <class T>
void attach_team_kernels(Operation& operation, Family family, bool on_cpu,
                         [[maybe_unused]] bool on_gpu) {
#if defined(SPRAT_WITH_CUDA)
    if (on_gpu) {
        operation.cuda = cuda_team_kernels<T>(family, operation.team.size);
        operation.team.tiles -= operation.cuda.spared_tiles;
    }
#endif
    if (!on_cpu) return;
    operation.cpu = cpu_code([=](auto set) {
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

template <class Part, class Code, class... Ops>
void add_part(std::vector<Compiled<Code>>& all, List<Ops...> /*unused*/) {
    static_assert(((sizeof(Ops) == parameter_bytes(Ops::builtin)) && ...),
                  "a kernel of one size reads the parameters of another");
    static_assert((can_be_staged(typename Ops::Signature{}) && ...));
    const std::array shapes{
        Shape{Ops::builtin, detail::kernel_operands(typename Ops::Signature{})}...};
    for (int index = 0; index < static_cast<int>(shapes.size()); ++index) {
        Code code;
        if constexpr (std::is_same_v<Code, CpuCode>) {
            code = cpu_code([=](auto set) { return cpu_kernels<Part, set()>(index); });
        } else {
#if defined(SPRAT_WITH_CUDA)
            code = cuda_kernels<Part>(index);
#endif
        }
        all.push_back({shapes[index], code});
    }
}

template <class Code, class... Parts>
std::vector<Compiled<Code>> all_parts(List<Parts...> /*unused*/) {
    std::vector<Compiled<Code>> all;
    (add_part<Parts>(all, typename Parts::Ops{}), ...);
    return all;
}

}  // namespace

const std::vector<Compiled<CpuCode>>& compiled_for_cpu() {
    static const auto* const all = new std::vector(all_parts<CpuCode>(CpuParts{}));
    return *all;
}

const std::vector<Compiled<CudaKernels>>& compiled_for_gpu() {
    static const auto* const all = new std::vector(all_parts<CudaKernels>(GpuParts{}));
    return *all;
}

void give_to_teams(Operation& operation, bool on_cpu, bool on_gpu) {
    const cooperative::Plan plan = cooperative::plan_of(operation.name);
    operation.team = detail::team_call(operation.operands, plan);
    constexpr std::array by_type{attach_team_kernels<Float>, attach_team_kernels<Double>,
                                 attach_team_kernels<ComplexFloat>,
                                 attach_team_kernels<ComplexDouble>};
    by_type.at(static_cast<std::size_t>(operation.operands[0].type.scalar))(operation, plan.family,
                                                                            on_cpu, on_gpu);
}

}  // namespace sprat::builtins
