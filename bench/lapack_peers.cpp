#include "bench/lapack_peers.hpp"

#include <lapacke.h>

#include <algorithm>
#include <memory>
#include <tuple>

namespace sprat::bench {
namespace {

template <class Scalar>
class Routines {
public:
    explicit Routines(int size)
        : n_(size), copy_(area()), work_(16 * area() + 256), integers_(8 * area()) {}

    void invert(Scalar* const* item) {
        std::copy_n(item[0], area(), item[1]);
        pick(LAPACKE_sgetrf_work, LAPACKE_dgetrf_work)(order, n_, n_, item[1], n_,
                                                       integers_.data());
        pick(LAPACKE_sgetri_work, LAPACKE_dgetri_work)(order, n_, item[1], n_, integers_.data(),
                                                       work_.data(), length(work_));
    }

    void solve_for_identity(Scalar* const* item) {
        for (std::size_t i = 0; i < area(); ++i) item[1][i] = i % (n_ + 1) == 0 ? 1 : 0;
        solve_in_place(item[0], item[1]);
    }

    void solve(Scalar* const* item) {
        std::copy_n(item[1], area(), item[2]);
        solve_in_place(item[0], item[2]);
    }

    void eigh(Scalar* const* item) {
        std::copy_n(item[0], area(), item[2]);
        pick(LAPACKE_ssyevd_work, LAPACKE_dsyevd_work)(order, 'V', 'L', n_, item[2], n_, item[1],
                                                       work_.data(), length(work_),
                                                       integers_.data(), length(integers_));
    }

    void svd(Scalar* const* item) {
        std::copy_n(item[0], area(), copy_.data());
        pick(LAPACKE_sgesdd_work, LAPACKE_dgesdd_work)(
            order, 'A', n_, n_, copy_.data(), n_, item[2], item[1], n_, item[3], n_, work_.data(),
            length(work_), integers_.data());
        for (int row = 0; row < n_; ++row) {
            for (int col = 0; col < row; ++col)
                std::swap(item[3][row * n_ + col], item[3][col * n_ + row]);
        }
    }

private:
    static constexpr int order = LAPACK_COL_MAJOR;

    template <class Single, class Double>
    static auto pick(Single single, Double twice) {
        return std::get<std::is_same_v<Scalar, float> ? 0 : 1>(std::tuple(single, twice));
    }
    template <class Items>
    static int length(const Items& items) {
        return static_cast<int>(items.size());
    }
    std::size_t area() const { return std::size_t{1} * n_ * n_; }

    void solve_in_place(const Scalar* a, Scalar* b) {
        std::copy_n(a, area(), copy_.data());
        pick(LAPACKE_sgesv_work, LAPACKE_dgesv_work)(order, n_, n_, copy_.data(), n_,
                                                     integers_.data(), b, n_);
    }

    int n_;
    std::vector<Scalar> copy_;
    std::vector<Scalar> work_;
    std::vector<int> integers_;
};

template <class Scalar>
std::vector<CpuPeer> peers_of(std::string_view operation, int n) {
    using Own = Routines<Scalar>;
    // `sizes` has the scalars in an item of each operand.
    const auto peer = [own = std::make_shared<Own>(n)](const char* name, auto routine,
                                                       const std::vector<int>& sizes) {
        return CpuPeer{name, [=](void* const* operands, std::size_t count) {
                           std::array<Scalar*, 4> item{};
                           for (std::size_t i = 0; i < count; ++i) {
                               for (std::size_t k = 0; k < sizes.size(); ++k)
                                   item[k] = static_cast<Scalar*>(operands[k]) + i * sizes[k];
                               (*own.*routine)(item.data());
                           }
                       }};
    };
    const int area = n * n;
    if (operation == "invert") {
        return {peer("LAPACK getrf + getri", &Own::invert, {area, area}),
                peer("LAPACK gesv", &Own::solve_for_identity, {area, area})};
    }
    if (operation == "invert_multiply")
        return {peer("LAPACK gesv", &Own::solve, {area, area, area})};
    if (operation == "eigh") return {peer("LAPACK syevd", &Own::eigh, {area, n, area})};
    if (operation == "svd") return {peer("LAPACK gesdd", &Own::svd, {area, area, n, area})};
    return {};
}

}  // namespace

std::vector<CpuPeer> lapack_peers(std::string_view operation, ScalarType scalar, int size) {
    if (is_complex(scalar)) return {};
    return is_single(scalar) ? peers_of<float>(operation, size) : peers_of<double>(operation, size);
}

}  // namespace sprat::bench
