// cuBLAS and cuSOLVER on one job, with handles, pointer arrays and workspaces made beforehand.
#pragma once

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <sprat/error.hpp>

#include "bench/row.hpp"
#include "pipeline/cuda/resources.hpp"
#include "support/device_job.hpp"

namespace sprat::bench {

template <class Code>
void require(Code code) {
    if (code != Code{}) throw Error("cuBLAS or cuSOLVER failed with code " + std::to_string(code));
}

/// The libraries' handles, which last as long as the process.
struct Vendor {
    detail::pipeline::Stream stream;
    cublasHandle_t blas;
    cusolverDnHandle_t solver;
    syevjInfo_t jacobi_settings;
    gesvdjInfo_t svd_settings;

    static const Vendor& get();
};

/// The library calls in an operation that the vendor has no routine for. The steps between them,
/// such as the logarithms of a determinant, would need kernels of their own and are not timed.
struct Recipe {
    std::string_view decomposition;
    int products = 0;
    /// With a vector each.
    int triangular_solves = 0;
};

Recipe recipe_for(std::string_view operation);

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
        bool keeps_inputs = false;
    };

    /// The job's routines, each followed by the other calls of `recipe`.
    VendorPeers(const support::Job& job, Peers which, const Recipe& recipe = {});

    static cudaStream_t stream() { return Vendor::get().stream.get(); }
    const std::vector<Routine>& routines() const { return routines_; }
    /// matinvBatched twice, from A and back to it.
    void enqueue_two_inversions() const { two_inversions_(); }

    /// Enqueues a copy of the job's inputs, which some routines destroy.
    void restore_inputs() const;
    /// Takes the first input from another job.
    void replace_a(const support::Job& job) const;
    /// Waits for the GPU first.
    void download(const Routine& routine, const support::Job& job) const;

    std::byte* device_block() const { return block_.get(); }
    std::size_t block_bytes() const { return 2 * info_bytes_ + 6 * array_bytes_; }
    std::size_t input_offset(std::size_t index) const {
        return info_bytes_ + (1 + index) * array_bytes_;
    }

private:
    template <class Scalar>
    class Builder;

    void add_routines(const support::Job& job, Peers which, const Recipe& recipe);
    void drop_routines_that_refuse();
    static std::size_t aligned(std::size_t bytes) { return (bytes + 255) / 256 * 256; }

    std::size_t array_bytes_;
    std::size_t info_bytes_;
    std::size_t input_bytes_;
    support::DeviceMemory inputs_;
    support::DeviceMemory block_;
    std::vector<support::DeviceMemory> scratch_;
    std::vector<Routine> routines_;
    std::function<void()> two_inversions_;
};

/// `verify_peer`, for results as the vendor leaves them.
void verify_vendor(const VendorPeers::Routine& routine, support::Job job);

}  // namespace sprat::bench
