#pragma once

namespace sprat::cuda {

/// The calling thread's GPU. Throws `CudaError` if this build or this machine has none.
int current_device();

}  // namespace sprat::cuda
