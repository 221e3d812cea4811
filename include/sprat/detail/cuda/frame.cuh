// The start and the end of every kernel. All threads of a block call these.
#pragma once

#include <sprat/detail/cuda/signals.hpp>
#include <sprat/detail/item_rules.hpp>

namespace sprat::detail::cuda {

// These two are ordered with the host's atomics. <cuda/atomic> does the same, but would add two
// seconds to the compilation of every file of kernels.
__device__ __forceinline__ std::uint32_t acquire_from_host(const std::uint32_t& word) {
    std::uint32_t value = 0;
    asm volatile("ld.acquire.sys.u32 %0, [%1];" : "=r"(value) : "l"(&word) : "memory");
    return value;
}
__device__ __forceinline__ void release_to_host(std::uint32_t& word, std::uint32_t value) {
    asm volatile("st.release.sys.u32 [%0], %1;" : : "l"(&word), "r"(value) : "memory");
}

// About 500 µs: a stalled producer must not hold the GPU.
inline constexpr long long patience_cycles = 1'000'000;

/// When the next kernel in the stream may start up.
enum class Successor { at_once, at_end };

/// Waits until this block's inputs can be read. If it returns false, the block must exit.
template <Successor Start = Successor::at_once>
__device__ __forceinline__ bool await_inputs(const LaunchContext& context) {
#if __CUDA_ARCH__ >= 900
    if (Start == Successor::at_once) cudaTriggerProgrammaticLaunchCompletion();
    cudaGridDependencySynchronize();
#endif
    const unsigned from_end = gridDim.x - 1 - blockIdx.x;
    if (context.arrivals == nullptr || from_end >= max_awaited_blocks) return true;
    bool arrived = true;
    if (threadIdx.x == 0) {
        const long long start = clock64();
        do {
            arrived = acquire_from_host(context.arrivals[from_end].word) != 0;
        } while (!arrived && clock64() - start < patience_cycles);
        if (!arrived) release_to_host(context.reports[blockIdx.x].word, BlockReport::starved);
    }
    return __syncthreads_and(arrived) != 0;
}

/// In a frame, tells the host that this block's results are in its memory. One thread of each item
/// passes its status, and the others pass `ok`. The counts are barriers, which put every thread's
/// stores before thread 0's release.
__device__ __forceinline__ void report_to_host(BlockReport* reports, unsigned place,
                                               Status status) {
    if (reports == nullptr) return;
    const int failed = __syncthreads_count(static_cast<int>(is_failure(status)));
    const int skipped = __syncthreads_count(static_cast<int>(status == Status::skipped));
    if (threadIdx.x == 0)
        release_to_host(reports[place].word,
                        BlockReport::done + failed + skipped * BlockReport::one_skipped);
}

}  // namespace sprat::detail::cuda
