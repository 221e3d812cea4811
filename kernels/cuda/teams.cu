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
        // These are nearly all products, which more threads can share.
        constexpr bool has_helpers = Tag::kind == Family::product || Tag::kind == Family::kalman;
        return size <= 8    ? of(cuda::Team<8>{})
               : size <= 16 ? of(cuda::Team<16>{})
               : size <= 32 ? of(cuda::Team<has_helpers ? 64 : 32, 32>{})
                            : of(cuda::Team<has_helpers ? 192 : 64, 64>{});
    });
}

}  // namespace sprat::builtins
