// The kernels of an imagined host program.
#pragma once

#include <cuda_runtime_api.h>

#include "support/device_job.hpp"

namespace sprat::test {

/// Computes a job with the one-matrix calls in a user's kernel. False if it has no such shape.
bool launch_one_matrix_calls(const Operation& operation, const support::DeviceJob& job);

/// Inverts 3×3 floats, which the kernel holds as Eigen's matrices.
void launch_inverses_through_eigen(const support::DeviceJob& job);

/// A kernel that computes a job with a `WarpOperation` or a `BlockOperation`.
struct TeamCase {
    Operation operation;
    void (*launch)(const support::DeviceJob&);
};
std::vector<TeamCase> team_cases();

/// Leaves the context with a sticky error.
void launch_illegal_access();

/// A kernel that nothing else loads.
void launch_fresh_kernel(cudaStream_t stream);

/// Fills every multiprocessor from its construction to `release`.
class GpuHog {
public:
    GpuHog();
    ~GpuHog();
    GpuHog(const GpuHog&) = delete;
    GpuHog& operator=(const GpuHog&) = delete;
    void release();

private:
    volatile int* flags_ = nullptr;  // The release flag, then one "started" flag per block.
    cudaStream_t stream_ = nullptr;
};

}  // namespace sprat::test
