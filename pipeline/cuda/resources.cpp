#include "pipeline/cuda/resources.hpp"

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <sprat/error.hpp>

namespace sprat::detail::pipeline {
namespace {

std::atomic<bool> exiting{false};

std::shared_mutex& runtime_mutex() {
    static auto* const mutex = [] {
        // Exit handlers run in reverse, so this one runs before the runtime's own.
        std::atexit([] {
            exiting = true;
            const std::unique_lock wait_for_guards(runtime_mutex());
        });
        return new std::shared_mutex;
    }();
    return *mutex;
}

}  // namespace

RuntimeGuard::RuntimeGuard() : lock_(runtime_mutex()) {}

bool RuntimeGuard::is_exiting() const { return lock_.owns_lock() && exiting; }

const RuntimeGuard& RuntimeGuard::require_runtime() const {
    if (is_exiting()) throw CudaError("the process is exiting");
    return *this;
}

Stream make_stream(int priority) {
    int last = 0;
    int first = 0;
    cuda::check(cudaDeviceGetStreamPriorityRange(&last, &first), "reading stream priorities");
    if (priority < first || priority > last) {  // CUDA would clamp it silently.
        throw Error("stream_priority must be " + std::to_string(first) + " to " +
                    std::to_string(last) + " on this GPU, not " + std::to_string(priority));
    }
    cudaStream_t stream = nullptr;
    cuda::check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority),
                "creating a stream");
    return Stream(stream);
}

DeviceZeros allocate_zeros(std::size_t bytes, cudaStream_t stream) {
    if (bytes == 0) return nullptr;
    void* memory = nullptr;
    cuda::check(cudaMalloc(&memory, bytes), "allocating device memory");
    DeviceZeros owner(memory);
    cuda::check(cudaMemsetAsync(memory, 0, bytes, stream), "clearing device memory");
    return owner;
}

Registration map_to_gpu(void* memory, std::size_t bytes) {
    cuda::check(cudaHostRegister(memory, bytes, cudaHostRegisterMapped), "pinning the slots");
    return Registration(memory);
}

}  // namespace sprat::detail::pipeline
