// Sums over a grid in double, in an order that depends only on the number of items.
#pragma once

#include <cub/warp/warp_reduce.cuh>
#include <sprat/detail/cuda/signals.hpp>
#include <sprat/detail/cuda/warp_buffer.cuh>

namespace sprat::detail::cuda {

/// Lives in shared memory. All threads of the block call each member.
template <class Signature>
struct BlockSums {
    static constexpr int warps = block_threads / warp_threads;
    // The failed and the skipped items follow the operation's own sums.
    static constexpr int own = Signature::sum_scalars;
    static constexpr int size = own + 2;
    static_assert(own <= 256, "on the GPU, an operation's sums hold at most 256 real numbers");
    using Reduce = cub::WarpReduce<double>;

    double of_warp[warps][size];
    typename Reduce::TempStorage scratch[warps];
    bool is_last_block;

    __device__ __forceinline__ void clear() {
        for (int i = lane(); i < size; i += warp_threads) of_warp[warp()][i] = 0;
        __syncwarp();
    }

    template <class Values>
    __device__ __forceinline__ void add(Values& values, bool is_live, Status status) {
        const bool counts = is_live && status == Status::ok;
        double terms[size];
        Signature::for_each([&](auto operand) {
            if constexpr (operand.is_sum) {
                constexpr int first = Signature::sum_scalars_before(operand.index);
#pragma unroll
                for (int i = 0; i < operand.scalars; ++i)
                    terms[first + i] = counts ? math::scalar_at(values[operand], i) : 0;
            }
        });
        terms[own] = is_live && is_failure(status) ? 1 : 0;
        terms[own + 1] = is_live && status == Status::skipped ? 1 : 0;
        // With no branch between them, the reductions overlap.
#pragma unroll
        for (double& term : terms) term = Reduce(scratch[warp()]).Sum(term);
        if (lane() != 0) return;
#pragma unroll
        for (int i = 0; i < size; ++i) of_warp[warp()][i] += terms[i];
    }

    /// Publishes this block's sums. The block that does so last adds up everyone's, and gets true.
    __device__ __forceinline__ bool finish(const Access* operands, const LaunchContext& context) {
        double* const of_block = context.scratch + 1;
        __syncthreads();
        for (int i = static_cast<int>(threadIdx.x); i < size; i += block_threads) {
            double sum = of_warp[0][i];
            for (int other = 1; other < warps; ++other) sum += of_warp[other][i];
            of_block[blockIdx.x * size + i] = sum;
        }
        __syncthreads();
        if (threadIdx.x == 0) {
            // In a frame, the last block reports for this one's results too.
            context.reports != nullptr ? __threadfence_system() : __threadfence();
            // The counter wraps to zero, ready for the next launch.
            is_last_block = atomicInc(reinterpret_cast<unsigned*>(context.scratch),
                                      gridDim.x - 1) == gridDim.x - 1;
            __threadfence();
        }
        __syncthreads();
        if (!is_last_block) return false;

        for (int i = lane(); i < size; i += warp_threads) {
            double sum = 0;
#pragma unroll 16
            for (unsigned block = warp(); block < gridDim.x; block += warps)
                sum += __ldcg(of_block + block * size + i);
            of_warp[warp()][i] = sum;
        }
        __syncthreads();
        for (int i = static_cast<int>(threadIdx.x); i < size; i += block_threads) {
            double total = of_warp[0][i];
            for (int other = 1; other < warps; ++other) total += of_warp[other][i];
            Signature::for_each([&](auto operand) {
                const int own_index = i - Signature::sum_scalars_before(operand.index);
                if (operand.is_sum && own_index >= 0 && own_index < operand.scalars) {
                    const Access& access = operands[operand.index];
                    constexpr int cols = decltype(operand)::Item::cols;
                    const int row = own_index / operand.parts / cols;
                    const int col = own_index / operand.parts % cols;
                    if (access.entries.is_mirrored(row, col)) return;
                    static_cast<double*>(
                        access.data)[access.entries.offset(row, col) + own_index % operand.parts] =
                        total;
                }
            });
            if (i >= own && context.counts != nullptr)
                context.counts[i - own] = static_cast<std::uint64_t>(total);
        }
        return true;
    }

private:
    __device__ static int warp() { return static_cast<int>(threadIdx.x / warp_threads); }
};

}  // namespace sprat::detail::cuda
