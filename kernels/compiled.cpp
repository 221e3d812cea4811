#include "kernels/compiled.hpp"

#include <sprat/describe.hpp>

#include "kernels/builtins.hpp"

namespace sprat::builtins {
namespace {

template <class Part>
void attach_kernels(Operation& operation, int index) {
    operation.cpu[0] = cpu_kernels<Part, InstructionSet::baseline>(index);
#if defined(__x86_64__)
    // These tables are themselves compiled for their instruction sets.
    if (best_instruction_set() >= InstructionSet::avx2)
        operation.cpu[1] = cpu_kernels<Part, InstructionSet::avx2>(index);
    if (best_instruction_set() >= InstructionSet::avx512)
        operation.cpu[2] = cpu_kernels<Part, InstructionSet::avx512>(index);
#endif
#if defined(SPRAT_WITH_CUDA)
    operation.cuda = cuda_kernels<Part>(index);
#endif
}

template <class Part, class... Ops>
void add_part(std::vector<Operation>& all, List<Ops...> /*unused*/) {
    static_assert(((sizeof(Ops) == sizeof(ops::Parameters)) && ...),
                  "a kernel of one size reads the parameters of another");
    const std::array names{Ops::builtin...};
    const std::array operands{detail::kernel_operands(typename Ops::Signature{})...};
    for (std::size_t index = 0; index < names.size(); ++index) {
        Operation& operation = all.emplace_back();
        operation.name = names[index];
        operation.kernel_operands = operands[index];
        attach_kernels<Part>(operation, static_cast<int>(index));
    }
}

template <class... Each>
std::vector<Operation> all_parts(List<Each...> /*unused*/) {
    std::vector<Operation> all;
    (add_part<Each>(all, typename Each::Ops{}), ...);
    return all;
}

}  // namespace

const std::vector<Operation>& compiled() {
    static const auto* const all = new std::vector(all_parts(Parts{}));
    return *all;
}

}  // namespace sprat::builtins
