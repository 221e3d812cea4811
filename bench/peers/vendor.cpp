#include "bench/peers/vendor.hpp"

#include <map>

namespace sprat::bench {
namespace {

/// Calls `visit(item, row, col)` on and below each diagonal.
template <class Visit>
void for_lower_entries(const ArrayView& view, Visit visit) {
    for (std::size_t item = 0; item < view.count(); ++item) {
        for (int row = 0; row < view.type.rows; ++row) {
            for (int col = 0; col <= row; ++col) visit(item, row, col);
        }
    }
}

void clear_below_diagonal(const ArrayView& view) {
    for_lower_entries(view, [&](std::size_t item, int row, int col) {
        if (col < row) support::set_entry(view, item, row, col, 0);
    });
}

void take_adjoints(const ArrayView& view) {
    for_lower_entries(view, [&](std::size_t item, int i, int j) {
        const auto lower = support::get_entry(view, item, i, j);
        support::set_entry(view, item, i, j, conj(support::get_entry(view, item, j, i)));
        support::set_entry(view, item, j, i, conj(lower));
    });
}

}  // namespace

const Vendor& Vendor::get() {
    static const Vendor* const vendor = [] {
        auto* const own =
            new Vendor{detail::pipeline::make_stream(0), nullptr, nullptr, nullptr, nullptr};
        constexpr std::size_t workspace_bytes = std::size_t{32} << 20;
        require(cublasCreate(&own->blas));
        require(cublasSetStream(own->blas, own->stream.get()));
        require(cublasSetWorkspace(
            own->blas, support::allocate_on_device(workspace_bytes).release(), workspace_bytes));
        require(cusolverDnCreate(&own->solver));
        require(cusolverDnSetStream(own->solver, own->stream.get()));
        require(cusolverDnCreateSyevjInfo(&own->jacobi_settings));
        require(cusolverDnCreateGesvdjInfo(&own->svd_settings));
        return own;
    }();
    return *vendor;
}

Recipe recipe_for(std::string_view operation) {
    static const std::map<std::string_view, Recipe> recipes{
        {"mahalanobis_squared", {"cholesky", 0, 1}},
        {"smallest_eigenvector", {"eigh"}},
        {"eigh_map", {"eigh", 1}},
        {"svd", {"svd_full"}},
        {"polar", {"svd_full", 2}},
        {"nearest_rotation", {"svd_full", 1}},
        {"pseudo_invert", {"svd_full", 1}},
        {"least_squares", {"svd_full", 2}},
        {"kalman_predict", {"multiply", 1}},
        {"kalman_update", {"cholesky", 7, 2}}};
    const auto found = recipes.find(operation);
    return found != recipes.end() ? found->second : Recipe{operation};
}

VendorPeers::VendorPeers(const support::Job& job, Peers which, const Recipe& recipe)
    : array_bytes_(aligned(job.count() * job.operand(0).type.bytes())),
      info_bytes_(aligned(job.count() * sizeof(int))),
      input_bytes_(support::entry_named(job.operation().name).inputs.size() * array_bytes_),
      inputs_(support::allocate_on_device(input_bytes_)),
      block_(support::allocate_on_device(block_bytes())) {
    for (std::size_t i = 0; i * array_bytes_ < input_bytes_; ++i) {
        support::copy_bytes(inputs_.get() + i * array_bytes_, job.operand(i).data,
                            job.count() * job.operand(i).type.bytes());
    }
    restore_inputs();
    add_routines(job, which, recipe);
    drop_routines_that_refuse();
}

/// Some have limits on the size or the count.
void VendorPeers::drop_routines_that_refuse() {
    const auto refuses = [&](const Routine& routine) {
        bool is_refused = false;
        try {
            routine.enqueue();
        } catch (const Error&) {
            cudaGetLastError();
            is_refused = true;
        }
        restore_inputs();
        detail::cuda::check(cudaStreamSynchronize(stream()), "trying a peer");
        return is_refused;
    };
    routines_.erase(std::remove_if(routines_.begin(), routines_.end(), refuses), routines_.end());
    if (routines_.empty()) throw Error("cuBLAS and cuSOLVER refuse this problem");
}

void VendorPeers::restore_inputs() const {
    detail::cuda::check(cudaMemcpyAsync(device_block() + input_offset(0), inputs_.get(),
                                        input_bytes_, cudaMemcpyDeviceToDevice, stream()),
                        "copying");
}

void VendorPeers::replace_a(const support::Job& job) const {
    support::copy_bytes(inputs_.get(), job.operand(0).data,
                        job.count() * job.operand(0).type.bytes());
}

void VendorPeers::download(const Routine& routine, const support::Job& job) const {
    detail::cuda::check(cudaStreamSynchronize(stream()), "waiting");
    const std::size_t inputs = support::entry_named(job.operation().name).inputs.size();
    for (std::size_t i = 0; i + 1 < routine.results.size(); ++i) {
        const ArrayView output = job.operand(inputs + i);
        support::copy_bytes(output.data, device_block() + routine.results[i],
                            job.count() * output.type.bytes());
    }
}

void verify_vendor(const VendorPeers::Routine& routine, support::Job job) {
    if (routine.results.size() == 1) return;
    const std::string_view name = job.operation().operands.back().name;
    // Cholesky leaves the other triangle as it was, and an SVD gives V in place of Vᴴ.
    if (name == "l") clear_below_diagonal(job.operands().back());
    if (name == "vh") take_adjoints(job.operands().back());
    verify_peer(routine.name, job);
}

}  // namespace sprat::bench
