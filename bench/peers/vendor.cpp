#include "bench/peers/vendor.hpp"

#include <sprat/error.hpp>

namespace sprat::bench {
namespace {

template <class Code>
void require(Code code) {
    if (code != Code{}) throw Error("cuBLAS or cuSOLVER failed with code " + std::to_string(code));
}

/// The choice for float, for double or, if there is one, for complex float.
template <class Scalar, class... Choices>
auto pick(Choices... choices) {
    return std::get<std::is_same_v<Scalar, float>    ? 0
                    : std::is_same_v<Scalar, double> ? 1
                                                     : 2>(std::tuple(choices...));
}

std::size_t aligned(std::size_t bytes) { return (bytes + 255) / 256 * 256; }

}  // namespace

template <class T>
T* VendorPeers::scratch(std::size_t count) {
    return reinterpret_cast<T*>(
        scratch_.emplace_back(demo::allocate_on_device(count * sizeof(T))).get());
}

template <class Scalar>
Scalar** VendorPeers::pointers_to(Scalar* matrices) {
    std::vector<Scalar*> pointers(count_);
    for (std::size_t i = 0; i < pointers.size(); ++i) pointers[i] = matrices + i * size_ * size_;
    auto** const on_device = scratch<Scalar*>(count_);
    demo::copy_bytes(static_cast<void*>(on_device), static_cast<const void*>(pointers.data()),
                     pointers.size() * sizeof(Scalar*));
    return on_device;
}

template <class Scalar>
void VendorPeers::add_solvers(std::string_view operation) {
    cublasHandle_t blas = blas_.get();
    const int n = size_;
    const int count = count_;
    const std::size_t spare = info_bytes_;
    const std::size_t after_b = input_offset(2);
    Scalar** const a = pointers_to(at<Scalar>(input_offset(0)));
    Scalar** const b = pointers_to(at<Scalar>(input_offset(1)));
    Scalar** const x = pointers_to(at<Scalar>(spare));
    int* const pivots = scratch<int>(std::size_t{1} * n * count);
    const auto invert = [=](Scalar** from, Scalar** to) {
        require(pick<Scalar>(cublasSmatinvBatched, cublasDmatinvBatched)(blas, n, from, n, to, n,
                                                                         at<int>(0), count));
    };
    const auto factor = [=](std::size_t info) {
        require(pick<Scalar>(cublasSgetrfBatched, cublasDgetrfBatched)(blas, n, a, n, pivots,
                                                                       at<int>(info), count));
    };
    two_inversions_ = [=] {
        invert(a, x);
        invert(x, a);
    };

    if (operation == "invert") {
        routines_.push_back({"cuBLAS matinvBatched", [=] { invert(a, x); }, {spare, 0}});
        const auto by_lu = [=] {
            factor(0);
            require(pick<Scalar>(cublasSgetriBatched, cublasDgetriBatched)(blas, n, a, n, pivots, x,
                                                                           n, at<int>(0), count));
        };
        routines_.push_back({"cuBLAS getrfBatched + getriBatched", by_lu, {spare, 0}});
        return;
    }
    const auto by_lu = [=] {
        factor(after_b);
        int bad_argument = 0;
        require(pick<Scalar>(cublasSgetrsBatched, cublasDgetrsBatched)(
            blas, CUBLAS_OP_N, n, n, a, n, pivots, b, n, &bad_argument, count));
    };
    routines_.push_back({"cuBLAS getrfBatched + getrsBatched", by_lu, {input_offset(1), after_b}});
    auto* const inverses = scratch<Scalar>(array_bytes_ / sizeof(Scalar));
    Scalar** const inverse_pointers = pointers_to(inverses);
    const auto by_product = [=] {
        invert(a, inverse_pointers);
        const Scalar one = 1;
        const Scalar zero = 0;
        const long long step = 1LL * n * n;
        require(pick<Scalar>(cublasSgemmStridedBatched, cublasDgemmStridedBatched)(
            blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, inverses, n, step,
            at<Scalar>(input_offset(1)), n, step, &zero, at<Scalar>(spare), n, step, count));
    };
    routines_.push_back({"cuBLAS matinvBatched + gemm", by_product, {spare, 0}});
}

template <class Scalar, class Real>
void VendorPeers::add_eigensolvers(std::size_t values_offset) {
    cusolverDnHandle_t solver = solver_.get();
    syevjInfo_t settings = nullptr;
    require(cusolverDnCreateSyevjInfo(&settings));
    jacobi_settings_.reset(settings);

    const int n = size_;
    const int count = count_;
    const std::vector<std::size_t> results{values_offset, input_offset(0),
                                           values_offset + aligned(sizeof(Real) * n * count)};
    auto* const values = at<Real>(results[0]);
    auto* const a = at<Scalar>(results[1]);
    int* const info = at<int>(results[2]);
    constexpr auto vectors = CUSOLVER_EIG_MODE_VECTOR;
    constexpr auto lower = CUBLAS_FILL_MODE_LOWER;

    int length = 0;
    require(pick<Scalar>(cusolverDnSsyevjBatched_bufferSize, cusolverDnDsyevjBatched_bufferSize,
                         cusolverDnCheevjBatched_bufferSize)(solver, vectors, lower, n, a, n,
                                                             values, &length, settings, count));
    auto* const work = scratch<Scalar>(length);
    const auto by_jacobi = [=] {
        require(
            pick<Scalar>(cusolverDnSsyevjBatched, cusolverDnDsyevjBatched, cusolverDnCheevjBatched)(
                solver, vectors, lower, n, a, n, values, work, length, info, settings, count));
    };
    routines_.push_back({"cuSOLVER syevjBatched", by_jacobi, results});

#if CUSOLVER_VERSION >= 11701
    const cudaDataType type = pick<Scalar>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F);
    const cudaDataType real_type = pick<Real>(CUDA_R_32F, CUDA_R_64F);
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    if (cusolverDnXsyevBatched_bufferSize(solver, nullptr, vectors, lower, n, type, a, n, real_type,
                                          values, type, &device_bytes, &host_bytes,
                                          count) != CUSOLVER_STATUS_SUCCESS) {
        return;
    }
    auto* const device_work = scratch<std::byte>(device_bytes);
    const auto by_reduction = [=, host_work = std::vector<std::byte>(host_bytes)]() mutable {
        require(cusolverDnXsyevBatched(solver, nullptr, vectors, lower, n, type, a, n, real_type,
                                       values, type, device_work, device_bytes, host_work.data(),
                                       host_bytes, info, count));
    };
    routines_.push_back({"cuSOLVER XsyevBatched", by_reduction, results});
#endif
}

/// B is overwritten by VᴴBV.
void VendorPeers::add_products_after_eigensolvers() {
    auto* const product = scratch<cuComplex>(array_bytes_ / sizeof(cuComplex));
    const auto multiply = [this](cublasOperation_t left, const cuComplex* a, const cuComplex* b,
                                 cuComplex* x) {
        const int n = size_;
        const long long step = 1LL * n * n;
        const cuComplex one{1, 0};
        const cuComplex zero{0, 0};
        require(cublasCgemmStridedBatched(blas_.get(), left, CUBLAS_OP_N, n, n, n, &one, a, n, step,
                                          b, n, step, &zero, x, n, step, count_));
    };
    for (Routine& routine : routines_) {
        routine.name += " + 2 gemm";
        routine.results.insert(routine.results.end() - 1, input_offset(1));
        routine.enqueue = [=, decompose = routine.enqueue] {
            decompose();
            multiply(CUBLAS_OP_N, at<cuComplex>(input_offset(1)), at<cuComplex>(input_offset(0)),
                     product);
            multiply(CUBLAS_OP_C, at<cuComplex>(input_offset(0)), product,
                     at<cuComplex>(input_offset(1)));
        };
    }
}

/// Through AᵀA, so less accurate, but the only batched routine over 32×32.
template <class Scalar>
void VendorPeers::add_approximate_svd(const std::vector<std::size_t>& results) {
    const int n = size_;
    const long long step = 1LL * n * n;
    auto* const a = at<Scalar>(input_offset(0));
    auto* const u = at<Scalar>(results[0]);
    auto* const values = at<Scalar>(results[1]);
    auto* const v = at<Scalar>(results[2]);
    int length = 0;
    require(pick<Scalar>(cusolverDnSgesvdaStridedBatched_bufferSize,
                         cusolverDnDgesvdaStridedBatched_bufferSize)(
        solver_.get(), CUSOLVER_EIG_MODE_VECTOR, n, n, n, a, n, step, values, n, u, n, step, v, n,
        step, &length, count_));
    auto* const work = scratch<Scalar>(length);
    const auto by_gram = [=] {
        require(pick<Scalar>(cusolverDnSgesvdaStridedBatched, cusolverDnDgesvdaStridedBatched)(
            solver_.get(), CUSOLVER_EIG_MODE_VECTOR, n, n, n, a, n, step, values, n, u, n, step, v,
            n, step, work, length, at<int>(results[3]), nullptr, count_));
    };
    routines_.push_back({"cuSOLVER gesvdaStridedBatched", by_gram, results});
}

/// The routine gives square factors.
template <class Scalar>
void VendorPeers::add_svd() {
    gesvdjInfo_t settings = nullptr;
    require(cusolverDnCreateGesvdjInfo(&settings));
    svd_settings_.reset(settings);
    const int m = rows_;
    const int n = size_;
    std::vector<std::size_t> results{input_offset(1)};
    for (const int scalars : {m * m, n, n * n})
        results.push_back(results.back() + aligned(sizeof(Scalar) * scalars * count_));
    auto* const a = at<Scalar>(input_offset(0));
    auto* const u = at<Scalar>(results[0]);
    auto* const values = at<Scalar>(results[1]);
    auto* const v = at<Scalar>(results[2]);
    int length = 0;
    if (m > 32) return add_approximate_svd<Scalar>(results);
    require(pick<Scalar>(cusolverDnSgesvdjBatched_bufferSize, cusolverDnDgesvdjBatched_bufferSize)(
        solver_.get(), CUSOLVER_EIG_MODE_VECTOR, m, n, a, m, values, u, m, v, n, &length, settings,
        count_));
    auto* const work = scratch<Scalar>(length);
    const auto by_jacobi = [=] {
        require(pick<Scalar>(cusolverDnSgesvdjBatched, cusolverDnDgesvdjBatched)(
            solver_.get(), CUSOLVER_EIG_MODE_VECTOR, m, n, a, m, values, u, m, v, n, work, length,
            at<int>(results[3]), settings, count_));
    };
    routines_.push_back({"cuSOLVER gesvdjBatched", by_jacobi, results});
}

VendorPeers::VendorPeers(const demo::Job& job)
    : rows_(job.operand(0).type.rows),
      size_(job.operand(0).type.cols),
      count_(static_cast<int>(job.count())),
      array_bytes_(aligned(job.count() * job.operand(0).type.bytes())),
      info_bytes_(aligned(job.count() * sizeof(int))),
      input_bytes_(input_forms(job.operation().name).size() * array_bytes_),
      inputs_(demo::allocate_on_device(input_bytes_)),
      block_(demo::allocate_on_device(block_bytes())),
      stream_(pipeline::make_stream(0)) {
    cublasHandle_t blas = nullptr;
    require(cublasCreate(&blas));
    blas_.reset(blas);
    require(cublasSetStream(blas, stream()));
    constexpr std::size_t workspace_bytes = std::size_t{32} << 20;
    require(cublasSetWorkspace(blas, scratch<std::byte>(workspace_bytes), workspace_bytes));
    cusolverDnHandle_t solver = nullptr;
    require(cusolverDnCreate(&solver));
    solver_.reset(solver);
    require(cusolverDnSetStream(solver, stream()));

    for (std::size_t i = 0; i * array_bytes_ < input_bytes_; ++i) {
        demo::copy_bytes(inputs_.get() + i * array_bytes_, job.operand(i).data,
                         job.count() * job.operand(i).type.bytes());
    }
    restore_inputs();
    const std::string_view operation = job.operation().name;
    const bool is_float = job.operand(0).type.scalar == ScalarType::float32;
    if (operation == "eigh") {
        is_float ? add_eigensolvers<float, float>(input_offset(1))
                 : add_eigensolvers<double, double>(input_offset(1));
    } else if (operation == "eigh_transform") {
        add_eigensolvers<cuComplex, float>(input_offset(2));
        add_products_after_eigensolvers();
    } else if (operation.substr(0, 3) == "svd") {
        is_float ? add_svd<float>() : add_svd<double>();
    } else {
        is_float ? add_solvers<float>(operation) : add_solvers<double>(operation);
    }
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
        cuda::check(cudaStreamSynchronize(stream()), "trying a peer");
        return is_refused;
    };
    routines_.erase(std::remove_if(routines_.begin(), routines_.end(), refuses), routines_.end());
    if (routines_.empty()) throw Error("cuBLAS and cuSOLVER refuse this problem");
}

void VendorPeers::restore_inputs() const {
    cuda::check(cudaMemcpyAsync(at<std::byte>(input_offset(0)), inputs_.get(), input_bytes_,
                                cudaMemcpyDeviceToDevice, stream()),
                "copying");
}

void VendorPeers::download(const Routine& routine, const demo::Job& job) const {
    const std::size_t inputs = input_forms(job.operation().name).size();
    for (std::size_t i = 0; i + 1 < routine.results.size(); ++i) {
        const ArrayView output = job.operand(inputs + i);
        demo::copy_bytes(output.data, at<std::byte>(routine.results[i]),
                         job.count() * output.type.bytes());
    }
}

}  // namespace sprat::bench
