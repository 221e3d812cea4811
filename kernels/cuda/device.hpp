#pragma once

#include <sprat/error.hpp>

namespace sprat::detail::cuda {

/// The calling thread's GPU. Throws `CudaError` if this build or this machine has none.
int current_device();

/// Makes later launches take no more shared memory than a consumer GPU has. For tests.
void limit_shared_memory(bool is_limited);

inline bool has_gpu() {
    try {
        current_device();
        return true;
    } catch (const CudaError&) {
        return false;
    }
}

}  // namespace sprat::detail::cuda
