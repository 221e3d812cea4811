// Owners of CUDA objects, safe to use while the process exits.
#pragma once

#include <memory>
#include <shared_mutex>

#include "kernels/cuda/launch.hpp"

namespace sprat::detail::pipeline {

/// Holds off the CUDA runtime's teardown at `exit`, which would pull it from under this thread.
/// Make the first one after the runtime has started.
class RuntimeGuard {
public:
    RuntimeGuard();
    bool is_exiting() const;
    /// Throws `CudaError` once the process is exiting.
    const RuntimeGuard& require_runtime() const;

private:
    std::shared_lock<std::shared_mutex> lock_;
};

template <auto Destroy>
struct Destroyer {
    template <class Handle>
    void operator()(Handle handle) const {
        // After a sticky fault this fails, and the object goes with its context.
        if (const RuntimeGuard guard; !guard.is_exiting()) Destroy(handle);
    }
};

template <class Handle, auto Destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

inline void finish_and_destroy(cudaStream_t stream) {
    cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
}

using Stream = Owner<cudaStream_t, finish_and_destroy>;
using Graph = Owner<cudaGraph_t, cudaGraphDestroy>;
using GraphExec = Owner<cudaGraphExec_t, cudaGraphExecDestroy>;
using DeviceZeros = Owner<void*, cudaFree>;
using Registration = Owner<void*, cudaHostUnregister>;

/// Throws `Error` for a priority that the current GPU does not have.
Stream make_stream(int priority);
/// Allocates nothing for no bytes. The zeros are written on `stream`.
DeviceZeros allocate_zeros(std::size_t bytes, cudaStream_t stream);
/// Pins host memory and maps it into the GPU.
Registration map_to_gpu(void* memory, std::size_t bytes);

}  // namespace sprat::detail::pipeline
