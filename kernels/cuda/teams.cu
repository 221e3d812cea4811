// Compiled once for each type.
#include <sprat/cuda/team_kernel.cuh>

#include "kernels/cuda/register_early.cuh"
#include "kernels/teams.hpp"

namespace sprat::builtins {

template <>
CudaKernels cuda_team_kernels<SPRAT_PART>(Family family, int size) {
    return visit_family<SPRAT_PART>(family, [=](auto tag) {
        using Tag = decltype(tag);
        return cuda::team_kernels_of<Tag::kind, SPRAT_PART, typename Tag::Parameters>(size);
    });
}

}  // namespace sprat::builtins
