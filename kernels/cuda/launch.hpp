#pragma once

#include <cuda_runtime_api.h>

#include <sprat/cuda/signals.hpp>
#include <sprat/operation.hpp>

namespace sprat::cuda {

/// Throws `CudaError`, saying what was being done, unless `result` is success.
void check(cudaError_t result, const char* action);

/// Throws `CudaError` if the operation was not compiled by nvcc.
void require_kernels(const Operation& operation);

/// How a batch is spread over blocks on the current GPU. An operation with sums gets one even for
/// no items.
struct Grid {
    std::size_t blocks;
    /// What a block does at a time.
    std::size_t tile_items;
    int threads = block_threads;
    int tiles_per_block = 1;
    int shared_bytes = 0;
    /// For `TeamCall`.
    int near_tiles = 0;

    Grid(const Operation& operation, std::size_t count);
};

/// The quickest kernel that takes these arguments, made ready for the grid.
const void* prepare_kernel(const Operation& operation, const Grid& grid,
                           KernelArguments& arguments);

}  // namespace sprat::cuda
