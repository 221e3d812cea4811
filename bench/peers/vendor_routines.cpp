#include "bench/peers/vendor.hpp"

#define SPRAT_BLAS(name) pick(cublasS##name, cublasD##name, cublasC##name, cublasZ##name)
#define SPRAT_SOLVER_PAIR(real, complex) \
    pick(cusolverDnS##real, cusolverDnD##real, cusolverDnC##complex, cusolverDnZ##complex)
#define SPRAT_SOLVER(name) SPRAT_SOLVER_PAIR(name, name)

namespace sprat::bench {

/// The routines outlive the builder, so they take copies of it.
template <class Scalar>
class VendorPeers::Builder {
    static constexpr int type_index = std::is_same_v<Scalar, float>       ? 0
                                      : std::is_same_v<Scalar, double>    ? 1
                                      : std::is_same_v<Scalar, cuComplex> ? 2
                                                                          : 3;
    using Real = std::conditional_t<type_index % 2 == 0, float, double>;

public:
    static void build(VendorPeers& peers, const support::Job& job, Peers which,
                      const Recipe& recipe) {
        const Builder own(peers, job);
        const std::string_view operation = job.operation().name;
        if (operation == "invert") own.add_inverses();
        if (operation == "invert_multiply") own.add_solves(which);
        if (operation == "solve_triangular") own.add_triangular_solve();
        if (operation == "multiply") own.add_product();
        if (operation == "log_determinant") own.add({"cuBLAS getrfBatched", own.factor(0), {0}});
        if (operation == "cholesky") own.add_cholesky();
        if (operation == "eigh" || operation == "eigvalsh")
            own.add_eigensolvers(operation == "eigh", peers.input_offset(1));
        if (operation == "eigh_transform") own.add_eigh_transforms();
        if (operation.substr(0, 3) == "svd") own.add_svd(operation != "svdvals");
        own.follow_with(recipe);
    }

private:
    Builder(VendorPeers& peers, const support::Job& job)
        : peers_(peers),
          m_(job.operand(0).type.rows),
          n_(job.operand(0).type.cols),
          count_(static_cast<int>(job.count())),
          a_(at<Scalar>(peers.input_offset(0))),
          b_(at<Scalar>(peers.input_offset(1))),
          spare_(at<Scalar>(peers.info_bytes_)),
          each_a_(pointers_to(a_)),
          each_spare_(pointers_to(spare_)),
          pivots_(scratch<int>(std::size_t{1} * n_ * count_)) {}

    template <class... Choices>
    static auto pick(Choices... choices) {
        return std::get<type_index>(std::tuple(choices...));
    }

    static Scalar number(Real value) {
        Scalar result{};
        std::memcpy(&result, &value, sizeof value);
        return result;
    }

    template <class T>
    T* at(std::size_t offset) const {
        return reinterpret_cast<T*>(peers_.device_block() + offset);
    }

    template <class T>
    T* scratch(std::size_t count) const {
        return reinterpret_cast<T*>(
            peers_.scratch_.emplace_back(support::allocate_on_device(count * sizeof(T))).get());
    }
    Scalar* matrices() const { return scratch<Scalar>(peers_.array_bytes_ / sizeof(Scalar)); }

    Scalar** pointers_to(Scalar* first) const {
        std::vector<Scalar*> pointers(count_);
        for (std::size_t i = 0; i < pointers.size(); ++i) pointers[i] = first + i * n_ * n_;
        auto** const on_device = scratch<Scalar*>(count_);
        support::copy_bytes(static_cast<void*>(on_device),
                            static_cast<const void*>(pointers.data()),
                            pointers.size() * sizeof(Scalar*));
        return on_device;
    }

    void add(Routine routine) const { peers_.routines_.push_back(std::move(routine)); }

    void multiply(const Scalar* a, const Scalar* b, Scalar* x,
                  cublasOperation_t left = CUBLAS_OP_N) const {
        const long long step = 1LL * n_ * n_;
        const Scalar one = number(1);
        const Scalar zero = number(0);
        require(SPRAT_BLAS(gemmStridedBatched)(blas_, left, CUBLAS_OP_N, n_, n_, n_, &one, a, n_,
                                               step, b, n_, step, &zero, x, n_, step, count_));
    }

    void invert(Scalar** from, Scalar** to) const {
        require(SPRAT_BLAS(matinvBatched)(blas_, n_, from, n_, to, n_, at<int>(0), count_));
    }

    std::function<void()> factor(std::size_t info) const {
        return [*this, info] {
            require(
                SPRAT_BLAS(getrfBatched)(blas_, n_, each_a_, n_, pivots_, at<int>(info), count_));
        };
    }

    void add_inverses() const {
        const std::vector<std::size_t> results{peers_.info_bytes_, 0};
        add({"cuBLAS matinvBatched", [*this] { invert(each_a_, each_spare_); }, results, true});
        const auto by_lu = [*this] {
            factor(0)();
            require(SPRAT_BLAS(getriBatched)(blas_, n_, each_a_, n_, pivots_, each_spare_, n_,
                                             at<int>(0), count_));
        };
        add({"cuBLAS getrfBatched + getriBatched", by_lu, results});
        peers_.two_inversions_ = [*this] {
            invert(each_a_, each_spare_);
            invert(each_spare_, each_a_);
        };
    }

    void add_solves(Peers which) const {
        const std::size_t after_b = peers_.input_offset(2);
        const auto by_lu = [*this, after_b, each_b = pointers_to(b_)] {
            factor(after_b)();
            int bad_argument = 0;
            require(SPRAT_BLAS(getrsBatched)(blas_, CUBLAS_OP_N, n_, n_, each_a_, n_, pivots_,
                                             each_b, n_, &bad_argument, count_));
        };
        add({"cuBLAS getrfBatched + getrsBatched", by_lu, {peers_.input_offset(1), after_b}});
        if (which == Peers::stable) return;
        Scalar* const inverses = matrices();
        const auto by_product = [*this, inverses, each_inverse = pointers_to(inverses)] {
            invert(each_a_, each_inverse);
            multiply(inverses, b_, spare_);
        };
        add({"cuBLAS matinvBatched + gemm", by_product, {peers_.info_bytes_, 0}, true});
    }

    void add_product() const {
        add({"cuBLAS gemm", [*this] { multiply(a_, b_, spare_); }, {peers_.info_bytes_, 0}, true});
    }

    void solve_triangular(Scalar** each_b, int columns) const {
        const Scalar one = number(1);
        require(SPRAT_BLAS(trsmBatched)(blas_, CUBLAS_SIDE_LEFT, lower, CUBLAS_OP_N,
                                        CUBLAS_DIAG_NON_UNIT, n_, columns, &one, each_a_, n_,
                                        each_b, n_, count_));
    }

    void add_triangular_solve() const {
        add({"cuBLAS trsmBatched",
             [*this, each_b = pointers_to(b_)] { solve_triangular(each_b, n_); },
             {peers_.input_offset(1), 0}});
    }

    void add_cholesky() const {
        const std::size_t info = peers_.input_offset(1);
        const auto call = [*this, info] {
            require(
                SPRAT_SOLVER(potrfBatched)(solver_, lower, n_, each_a_, n_, at<int>(info), count_));
        };
        add({"cuSOLVER potrfBatched", call, {peers_.input_offset(0), info}});
    }

    void add_eigensolvers(bool wants_vectors, std::size_t values_offset) const {
        const std::size_t info_offset = values_offset + aligned(sizeof(Real) * n_ * count_);
        std::vector<std::size_t> results{values_offset, info_offset};
        if (wants_vectors) results.insert(results.begin() + 1, peers_.input_offset(0));
        auto* const values = at<Real>(values_offset);
        int* const info = at<int>(info_offset);
        const auto mode = mode_for(wants_vectors);
        syevjInfo_t settings = Vendor::get().jacobi_settings;

        int length = 0;
        require(SPRAT_SOLVER_PAIR(syevjBatched_bufferSize, heevjBatched_bufferSize)(
            solver_, mode, lower, n_, a_, n_, values, &length, settings, count_));
        const auto by_jacobi = [=, *this, work = scratch<Scalar>(length)] {
            require(SPRAT_SOLVER_PAIR(syevjBatched, heevjBatched)(
                solver_, mode, lower, n_, a_, n_, values, work, length, info, settings, count_));
        };
        add({"cuSOLVER syevjBatched", by_jacobi, results});

#if CUSOLVER_VERSION >= 11701
        const cudaDataType type = pick(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);
        const cudaDataType real_type = pick(CUDA_R_32F, CUDA_R_64F, CUDA_R_32F, CUDA_R_64F);
        constexpr std::size_t max_workspace_bytes = std::size_t{8} << 30;
        std::size_t device_bytes = 0;
        std::size_t host_bytes = 0;
        if (cusolverDnXsyevBatched_bufferSize(solver_, nullptr, mode, lower, n_, type, a_, n_,
                                              real_type, values, type, &device_bytes, &host_bytes,
                                              count_) != CUSOLVER_STATUS_SUCCESS ||
            device_bytes > max_workspace_bytes) {
            return;
        }
        const auto by_reduction = [=, *this, device_work = scratch<std::byte>(device_bytes),
                                   host_work = std::vector<std::byte>(host_bytes)]() mutable {
            require(cusolverDnXsyevBatched(solver_, nullptr, mode, lower, n_, type, a_, n_,
                                           real_type, values, type, device_work, device_bytes,
                                           host_work.data(), host_bytes, info, count_));
        };
        add({"cuSOLVER XsyevBatched", by_reduction, results});
#endif
    }

    /// B is overwritten by VᴴBV.
    void add_eigh_transforms() const {
        add_eigensolvers(true, peers_.input_offset(2));
        for (Routine& routine : peers_.routines_) {
            routine.name += " + 2 gemm";
            routine.results.insert(routine.results.end() - 1, peers_.input_offset(1));
            routine.enqueue = [*this, product = matrices(), decompose = routine.enqueue] {
                decompose();
                multiply(b_, a_, product);
                multiply(a_, product, b_, CUBLAS_OP_C);
            };
        }
    }

    /// The factors are square. Over 32×32 the only batched routine goes through AᵀA, and is less
    /// accurate.
    void add_svd(bool wants_vectors) const {
        std::vector<std::size_t> results{peers_.input_offset(1)};
        for (const std::size_t bytes :
             {sizeof(Scalar) * m_ * m_, sizeof(Real) * n_, sizeof(Scalar) * n_ * n_})
            results.push_back(results.back() + aligned(bytes * count_));
        auto* const u = at<Scalar>(results[0]);
        auto* const values = at<Real>(results[1]);
        auto* const v = at<Scalar>(results[2]);
        int* const info = at<int>(results[3]);
        if (!wants_vectors) results = {results[1], results[3]};
        const auto mode = mode_for(wants_vectors);
        int length = 0;
        if (m_ > 32) {
            const long long step = 1LL * n_ * n_;
            require(SPRAT_SOLVER(gesvdaStridedBatched_bufferSize)(solver_, mode, n_, n_, n_, a_, n_,
                                                                  step, values, n_, u, n_, step, v,
                                                                  n_, step, &length, count_));
            const auto by_gram = [=, *this, work = scratch<Scalar>(length)] {
                require(SPRAT_SOLVER(gesvdaStridedBatched)(solver_, mode, n_, n_, n_, a_, n_, step,
                                                           values, n_, u, n_, step, v, n_, step,
                                                           work, length, info, nullptr, count_));
            };
            return add({"cuSOLVER gesvdaStridedBatched", by_gram, results});
        }
        gesvdjInfo_t settings = Vendor::get().svd_settings;
        require(SPRAT_SOLVER(gesvdjBatched_bufferSize)(solver_, mode, m_, n_, a_, m_, values, u, m_,
                                                       v, n_, &length, settings, count_));
        const auto by_jacobi = [=, *this, work = scratch<Scalar>(length)] {
            require(SPRAT_SOLVER(gesvdjBatched)(solver_, mode, m_, n_, a_, m_, values, u, m_, v, n_,
                                                work, length, info, settings, count_));
        };
        add({"cuSOLVER gesvdjBatched", by_jacobi, results});
    }

    /// These calls work on scratch memory.
    void follow_with(const Recipe& recipe) const {
        if (recipe.products + recipe.triangular_solves == 0) return;
        Scalar* const x = matrices();
        for (Routine& routine : peers_.routines_) {
            if (recipe.triangular_solves > 0)
                routine.name += " + " + std::to_string(recipe.triangular_solves) + " trsm";
            if (recipe.products > 0)
                routine.name += " + " + std::to_string(recipe.products) + " gemm";
            routine.enqueue = [*this, recipe, x, each_x = pointers_to(x), first = routine.enqueue] {
                first();
                for (int i = 0; i < recipe.triangular_solves; ++i) solve_triangular(each_x, 1);
                for (int i = 0; i < recipe.products; ++i) multiply(a_, b_, x);
            };
        }
    }

    static cusolverEigMode_t mode_for(bool wants_vectors) {
        return wants_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
    }

    static constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

    VendorPeers& peers_;
    cublasHandle_t blas_ = Vendor::get().blas;
    cusolverDnHandle_t solver_ = Vendor::get().solver;
    int m_;
    int n_;
    int count_;
    Scalar* a_;
    Scalar* b_;
    Scalar* spare_;
    Scalar** each_a_;
    Scalar** each_spare_;
    int* pivots_;
};

void VendorPeers::add_routines(const support::Job& job, Peers which, const Recipe& recipe) {
    constexpr std::array by_type{Builder<float>::build, Builder<double>::build,
                                 Builder<cuComplex>::build, Builder<cuDoubleComplex>::build};
    by_type.at(static_cast<std::size_t>(job.operand(0).type.scalar))(*this, job, which, recipe);
}

}  // namespace sprat::bench
