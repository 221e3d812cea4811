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
        // More threads can share a product.
        constexpr bool has_helpers = cooperative::is_mostly_products(Tag::kind);
        // Others gain too little from it to pay for its compile time.
        constexpr int narrow = has_helpers || Tag::kind == Family::lu ? 24 : 32;
        return size <= 8    ? of(cuda::Team<8>{})
               : size <= 16 ? of(cuda::Team<16>{})
               : size <= 24 ? of(cuda::Team<32, narrow>{})
               : size <= 32 ? of(cuda::Team<32>{})
               : size <= 48 ? of(cuda::Team<has_helpers ? 96 : 64, 48>{})
                            : of(cuda::Team<has_helpers ? 128 : 64, 64>{});
    });
}

}  // namespace sprat::builtins
