// Compiled once for each part of the list.
#include <sprat/cuda/kernel.cuh>

#include "kernels/builtins.hpp"

// nvcc registers this file's kernels in a function of this name. In a static library it would run
// after the user's global constructors, too late for a global pipeline.
#pragma nv_diag_suppress 114
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
static void __sti____cudaRegisterAll() __attribute__((constructor(200)));

namespace sprat::builtins {
namespace {

template <class... Ops>
CudaKernels kernels_at(List<Ops...> /*unused*/, int index) {
    const CudaKernels table[] = {cuda::kernels_of<Ops>()...};
    return table[index];
}

}  // namespace

template <>
CudaKernels cuda_kernels<SPRAT_PART>(int index) {
    return kernels_at(SPRAT_PART::Ops{}, index);
}

}  // namespace sprat::builtins
