// The start and the end of every kernel. All threads of a block call these.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <cuda/atomic>
#include <sprat/cuda/signals.hpp>

namespace sprat::cuda {

using HostWord = ::cuda::atomic_ref<std::uint32_t, ::cuda::thread_scope_system>;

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
            arrived =
                HostWord(context.arrivals[from_end].word).load(::cuda::memory_order_acquire) != 0;
        } while (!arrived && clock64() - start < patience_cycles);
        if (!arrived) {
            HostWord(context.reports[blockIdx.x].word)
                .store(BlockReport::starved, ::cuda::memory_order_relaxed);
        }
    }
    return __syncthreads_and(arrived) != 0;
}

/// Tells the host that this block's results are in its memory. It must follow a barrier, which puts
/// every thread's stores before thread 0's release.
__device__ __forceinline__ void publish(BlockReport& report, std::uint32_t tally) {
    if (threadIdx.x == 0)
        HostWord(report.word).store(BlockReport::done + tally, ::cuda::memory_order_release);
}

/// Publishes the sum of the threads' tallies, in a frame.
__device__ __forceinline__ void report_to_host(BlockReport* reports, unsigned place,
                                               std::uint32_t tally) {
    if (reports == nullptr) return;
    using Reduce = cub::BlockReduce<std::uint32_t, block_threads>;
    __shared__ typename Reduce::TempStorage scratch;
    publish(reports[place], Reduce(scratch).Sum(tally));
}

}  // namespace sprat::cuda
