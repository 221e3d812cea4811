// Compiled once for each type.
#include <sprat/cuda/team_kernel.cuh>

#include "kernels/cuda/register_early.cuh"
#include "kernels/teams.hpp"

namespace sprat::builtins {

template <>
CudaKernels cuda_team_kernels<SPRAT_TYPE>(Family family, int size) {
    return visit_family<SPRAT_TYPE>(family, [=](auto tag) {
        using Tag = decltype(tag);
        const auto of = [=](auto team) {
            return cuda::team_kernel_of<Tag::kind, SPRAT_TYPE, decltype(team),
                                        typename Tag::Parameters>(size);
        };
        return size <= 8    ? of(cuda::Team<8>{})
               : size <= 16 ? of(cuda::Team<16>{})
               : size <= 32 ? of(cuda::Team<32>{})
                            : of(cuda::Team<64>{});
    });
}

}  // namespace sprat::builtins
