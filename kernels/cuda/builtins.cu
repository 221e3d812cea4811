// Compiled once for each part of the list.
#include <sprat/cuda/kernel.cuh>

#include "kernels/cuda/builtins.hpp"
#include "kernels/cuda/register_early.cuh"

namespace sprat::builtins {
namespace {

using Part = SPRAT_PART<SPRAT_REAL>;

template <class... Ops>
CudaKernels kernels_at(List<Ops...> /*unused*/, int index) {
    const CudaKernels table[] = {cuda::kernels_of<Ops>()...};
    return table[index];
}

}  // namespace

template <>
CudaKernels cuda_kernels<Part>(int index) {
    return kernels_at(Part::Ops{}, index);
}

}  // namespace sprat::builtins
