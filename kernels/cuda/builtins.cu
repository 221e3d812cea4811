// Compiled once for each part of the list.
#include <sprat/cuda/kernel.cuh>

#include "kernels/builtins.hpp"
#include "kernels/cuda/register_early.cuh"

namespace sprat::builtins {
namespace {

template <class Op>
CudaKernels kernels_unless_teams() {
    if constexpr (leaves_gpu_to_teams(Op::builtin, typename Op::Signature{})) {
        return {};
    } else {
        return cuda::kernels_of<Op>();
    }
}

template <class... Ops>
CudaKernels kernels_at(List<Ops...> /*unused*/, int index) {
    const CudaKernels table[] = {kernels_unless_teams<Ops>()...};
    return table[index];
}

}  // namespace

template <>
CudaKernels cuda_kernels<SPRAT_PART>(int index) {
    return kernels_at(SPRAT_PART::Ops{}, index);
}

}  // namespace sprat::builtins
