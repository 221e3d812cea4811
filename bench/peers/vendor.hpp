// cuBLAS and cuSOLVER on one job, with handles, pointer arrays and workspaces made beforehand.
#pragma once

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <functional>

#include "demo/support/device_job.hpp"
#include "pipeline/cuda_resources.hpp"

namespace sprat::bench {

/// The device holds [info | spare | A | B | room for more results], so that each routine's inputs
/// go up in one copy, and its results and status come down in one, whether or not it works in
/// place.
class VendorPeers {
public:
    struct Routine {
        std::string name;
        std::function<void()> enqueue;
        /// Offsets in the device block of each output, then of the statuses.
        std::vector<std::size_t> results;
    };

    explicit VendorPeers(const demo::Job& job);

    cudaStream_t stream() const { return stream_.get(); }
    const std::vector<Routine>& routines() const { return routines_; }
    /// matinvBatched twice, from A and back to it.
    void enqueue_two_inversions() const { two_inversions_(); }

    /// Enqueues a copy of the job's inputs, which some routines destroy.
    void restore_inputs() const;
    void download(const Routine& routine, const demo::Job& job) const;

    std::byte* device_block() const { return block_.get(); }
    std::size_t block_bytes() const { return 2 * info_bytes_ + 5 * array_bytes_; }
    std::size_t input_offset(std::size_t index) const {
        return info_bytes_ + (1 + index) * array_bytes_;
    }

private:
    template <class Scalar>
    void add_solvers(std::string_view operation);
    template <class Scalar, class Real>
    void add_eigensolvers(std::size_t values_offset);
    void add_products_after_eigensolvers();
    template <class Scalar>
    void add_svd();
    template <class Scalar>
    void add_approximate_svd(const std::vector<std::size_t>& results);
    void drop_routines_that_refuse();
    template <class T>
    T* at(std::size_t offset) const {
        return reinterpret_cast<T*>(block_.get() + offset);
    }
    template <class T>
    T* scratch(std::size_t count);
    template <class Scalar>
    Scalar** pointers_to(Scalar* matrices);

    int rows_;
    int size_;
    int count_;
    std::size_t array_bytes_;
    std::size_t info_bytes_;
    std::size_t input_bytes_;
    demo::DeviceMemory inputs_;
    demo::DeviceMemory block_;
    std::vector<demo::DeviceMemory> scratch_;
    pipeline::Stream stream_;
    pipeline::Owner<cublasHandle_t, cublasDestroy> blas_;
    pipeline::Owner<cusolverDnHandle_t, cusolverDnDestroy> solver_;
    pipeline::Owner<syevjInfo_t, cusolverDnDestroySyevjInfo> jacobi_settings_;
    pipeline::Owner<gesvdjInfo_t, cusolverDnDestroyGesvdjInfo> svd_settings_;
    std::vector<Routine> routines_;
    std::function<void()> two_inversions_;
};

}  // namespace sprat::bench
