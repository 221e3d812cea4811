#pragma once

#include <cuda_runtime_api.h>

#include <sprat/detail/cuda/signals.hpp>
#include <sprat/detail/implementation.hpp>

namespace sprat::detail::cuda {

/// Throws `CudaError`, saying what was being done, unless `result` is success.
void check(cudaError_t result, const char* action);

/// Throws `CudaError` if the operation was not compiled by nvcc.
void require_kernels(const Operation& operation);

/// How a batch is spread over blocks on the current GPU. An operation with sums gets one even for
/// no items.
struct Grid {
    std::size_t blocks;
    /// What a block does at a time.
    std::size_t block_items;
    int threads = block_threads;
    int rounds = 1;
    int shared_bytes = 0;
    /// For teams: the tiles in shared memory, and what the others need but for its `memory`.
    int near_tiles = 0;
    FarTiles far;

    Grid(const Operation& operation, std::size_t count);

    std::size_t far_bytes() const {
        return far.slots == 0
                   ? 0
                   : FarTiles::header_bytes + std::size_t{1} * far.slots * far.slot_bytes;
    }
};

/// A family's kernel takes the largest parameters of any of its operations, so launches copy from
/// this much memory.
struct alignas(std::max_align_t) ParameterBytes {
    std::byte bytes[max_parameter_bytes];
};

/// The quickest kernel that takes these arguments, made ready for the grid.
const void* prepare_kernel(const Operation& operation, const Grid& grid,
                           KernelArguments& arguments);

}  // namespace sprat::detail::cuda
