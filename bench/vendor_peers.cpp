#include "bench/vendor_peers.hpp"

#include <sprat/error.hpp>

namespace sprat::bench {
namespace {

template <class Code>
void require(Code code) {
    if (code != Code{}) throw Error("cuBLAS or cuSOLVER failed with code " + std::to_string(code));
}

template <class Scalar, class ForFloat, class ForDouble>
auto pick(ForFloat for_float, ForDouble for_double) {
    return std::get<std::is_same_v<Scalar, float> ? 0 : 1>(std::pair(for_float, for_double));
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
    demo::copy_bytes(static_cast<void*>(on_device), static_cast<const void*>(pointers.data()), pointers.size() * sizeof(Scalar*));
    return on_device;
}

template <class Scalar>
void VendorPeers::add_solvers(std::string_view operation) {
    cublasHandle_t blas = nullptr;
    require(cublasCreate(&blas));
    blas_.reset(blas);
    require(cublasSetStream(blas, stream()));
    constexpr std::size_t workspace_bytes = std::size_t{32} << 20;
    require(cublasSetWorkspace(blas, scratch<std::byte>(workspace_bytes), workspace_bytes));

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

template <class Scalar>
void VendorPeers::add_eigensolvers() {
    cusolverDnHandle_t solver = nullptr;
    require(cusolverDnCreate(&solver));
    solver_.reset(solver);
    require(cusolverDnSetStream(solver, stream()));
    syevjInfo_t settings = nullptr;
    require(cusolverDnCreateSyevjInfo(&settings));
    jacobi_settings_.reset(settings);

    const int n = size_;
    const int count = count_;
    const std::vector<std::size_t> results{input_offset(1), input_offset(0),
                                           input_offset(1) + aligned(sizeof(Scalar) * n * count)};
    auto* const values = at<Scalar>(results[0]);
    auto* const a = at<Scalar>(results[1]);
    int* const info = at<int>(results[2]);
    constexpr auto vectors = CUSOLVER_EIG_MODE_VECTOR;
    constexpr auto lower = CUBLAS_FILL_MODE_LOWER;

    int length = 0;
    require(pick<Scalar>(cusolverDnSsyevjBatched_bufferSize, cusolverDnDsyevjBatched_bufferSize)(
        solver, vectors, lower, n, a, n, values, &length, settings, count));
    auto* const work = scratch<Scalar>(length);
    const auto by_jacobi = [=] {
        require(pick<Scalar>(cusolverDnSsyevjBatched, cusolverDnDsyevjBatched)(
            solver, vectors, lower, n, a, n, values, work, length, info, settings, count));
    };
    routines_.push_back({"cuSOLVER syevjBatched", by_jacobi, results});

#if CUSOLVER_VERSION >= 11701
    const cudaDataType type = pick<Scalar>(CUDA_R_32F, CUDA_R_64F);
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    require(cusolverDnXsyevBatched_bufferSize(solver, nullptr, vectors, lower, n, type, a, n, type,
                                              values, type, &device_bytes, &host_bytes, count));
    auto* const device_work = scratch<std::byte>(device_bytes);
    const auto by_reduction = [=, host_work = std::vector<std::byte>(host_bytes)]() mutable {
        require(cusolverDnXsyevBatched(solver, nullptr, vectors, lower, n, type, a, n, type, values,
                                       type, device_work, device_bytes, host_work.data(),
                                       host_bytes, info, count));
    };
    routines_.push_back({"cuSOLVER XsyevBatched", by_reduction, results});
#endif
}

VendorPeers::VendorPeers(const demo::Job& job)
    : size_(job.operand(0).type.rows),
      count_(static_cast<int>(job.count())),
      array_bytes_(aligned(job.count() * job.operand(0).type.bytes())),
      info_bytes_(aligned(job.count() * sizeof(int))),
      block_(demo::allocate_on_device(block_bytes())),
      stream_(pipeline::make_stream(0)) {
    demo::copy_bytes(at<std::byte>(input_offset(0)), job.operand(0).data,
                     job.count() * job.operand(0).type.bytes());
    const std::string_view operation = job.operation().name;
    const bool is_float = job.operand(0).type.scalar == ScalarType::float32;
    if (operation == "eigh") {
        is_float ? add_eigensolvers<float>() : add_eigensolvers<double>();
    } else {
        is_float ? add_solvers<float>(operation) : add_solvers<double>(operation);
    }
}

}  // namespace sprat::bench
