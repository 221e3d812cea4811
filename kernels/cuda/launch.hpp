#pragma once

#include <cuda_runtime_api.h>

#include <sprat/cuda/signals.hpp>
#include <sprat/operation.hpp>

namespace sprat::cuda {

/// Throws `CudaError`, saying what was being done, unless `result` is success.
void check(cudaError_t result, const char* action);

/// Throws `CudaError` if the operation was not compiled by nvcc.
void require_kernels(const Operation& operation);

/// The quickest kernel that takes these arguments.
const void* kernel_for(const Operation& operation, const KernelArguments& arguments);

/// How a batch is spread over blocks. An operation with sums gets one even for no items.
struct Grid {
    std::size_t blocks;
    int tiles_per_block = 1;

    Grid(const Operation& operation, std::size_t count);
};

}  // namespace sprat::cuda
