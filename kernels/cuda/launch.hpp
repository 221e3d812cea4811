#pragma once

#include <cuda_runtime_api.h>

#include <sprat/operation.hpp>

namespace sprat::cuda {

/// Throws `CudaError`, saying what was being done, unless `result` is success.
void check(cudaError_t result, const char* action);

/// The kernel that suits some arguments, and its grid.
struct LaunchPlan {
    const void* kernel;
    std::size_t block_items;

    LaunchPlan(const Operation& operation, const KernelArguments& arguments);
    std::size_t blocks(std::size_t count) const { return (count + block_items - 1) / block_items; }
};

}  // namespace sprat::cuda
