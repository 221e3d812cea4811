// Compiled once for each type and each instruction set.
#include "kernels/teams.hpp"

#include <sprat/cpu/team_kernel.hpp>

namespace sprat::builtins {

template <>
TeamKernel cpu_team_kernel<SPRAT_TYPE, InstructionSet::SPRAT_TABLE>(Family family) {
    return visit_family<SPRAT_TYPE>(family, [](auto tag) {
        using Tag = decltype(tag);
        return &cpu::SPRAT_INSTRUCTION_SET::team_kernel<Tag::kind, SPRAT_TYPE,
                                                        typename Tag::Parameters>;
    });
}

}  // namespace sprat::builtins
