// Copies from global to shared memory that a thread does not wait for one by one.
#pragma once

#include <cuda_pipeline_primitives.h>

namespace sprat::detail::cuda {

template <class Piece>
__device__ __forceinline__ void fetch(Piece* shared, const Piece* global) {
    __pipeline_memcpy_async(shared, global, sizeof(Piece));
}

/// Waits for the fetches that this thread began.
__device__ __forceinline__ void await_fetches() {
    __pipeline_commit();
    __pipeline_wait_prior(0);
}

}  // namespace sprat::detail::cuda
