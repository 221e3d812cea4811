// Stands in for this folder in a build without nvcc.
#include <sprat/batch.hpp>

#include "kernels/cuda/device.hpp"

namespace sprat {

int detail::cuda::current_device() { throw CudaError("this build of Sprat has no CUDA support"); }

void detail::cuda::limit_shared_memory(bool /*is_limited*/) {}

void batch::run(Cuda /*where*/, const Operation& /*operation*/, Span<const ArrayView> /*operands*/,
                Span<Status> /*status*/, const void* /*parameters*/) {
    detail::cuda::current_device();
}

}  // namespace sprat
