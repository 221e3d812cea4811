// Compiled with -O3 -march=native.
#include "bench/peers/robotics.hpp"

#include <Eigen/Dense>

namespace sprat::bench {
namespace {

template <int Rows, int Cols>
using Fixed = Eigen::Matrix<float, Rows, Cols>;
template <int Rows, int Cols, class Scalar = float>
using RowMajor = Eigen::Matrix<Scalar, Rows, Cols, Eigen::RowMajor>;

template <class Scalar, int N, int M>
struct Filter {
    template <int Rows, int Cols>
    using Own = Eigen::Matrix<Scalar, Rows, Cols>;

    template <class Item>
    static Eigen::Map<Item> at(void* items, std::size_t i) {
        return Eigen::Map<Item>(static_cast<Scalar*>(items) + i * Item::SizeAtCompileTime);
    }

    static void predict(void* const* operands, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            auto x = at<Own<N, 1>>(operands[0], i);
            auto p = at<Own<N, N>>(operands[1], i);
            const Own<N, N> f = at<RowMajor<N, N, Scalar>>(operands[2], i);
            x = f * x;
            p = f * p * f.transpose() + at<Own<N, N>>(operands[3], i);
        }
    }

    static void update(void* const* operands, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            auto x = at<Own<N, 1>>(operands[0], i);
            auto p = at<Own<N, N>>(operands[1], i);
            const Own<M, N> h = at<RowMajor<M, N, Scalar>>(operands[3], i);
            const auto r = at<Own<M, M>>(operands[4], i);
            const Own<N, M> pht = p * h.transpose();
            const Own<N, M> gain = pht * (h * pht + r).inverse();
            const Own<N, N> kept = Own<N, N>::Identity() - gain * h;
            x += gain * (at<Own<M, 1>>(operands[2], i) - h * x);
            p = kept * p * kept.transpose() + gain * r * gain.transpose();
        }
    }
};

template <FilterLoops::Loop Loop>
__attribute__((flatten)) void inlined(void* const* operands, std::size_t count) {
    Loop(operands, count);
}

template <class Scalar, int N, int M>
FilterLoops loops_of() {
    using Own = Filter<Scalar, N, M>;
    return {scalar_type(std::is_same_v<Scalar, float>, false),
            N,
            M,
            {Own::predict, inlined<Own::predict>},
            {Own::update, inlined<Own::update>}};
}

}  // namespace

std::vector<FilterLoops> eigen_filters() {
    return {loops_of<float, 6, 3>(),  loops_of<double, 6, 3>(), loops_of<float, 4, 2>(),
            loops_of<double, 7, 4>(), loops_of<float, 9, 3>(),  loops_of<double, 15, 6>()};
}

void eigen_gicp_sum(const GicpArrays& arrays, double* sum) {
    const Fixed<3, 3> rotation = RowMajor<3, 3>(arrays.rotation);
    const Fixed<3, 1> translation(arrays.translation);
    Eigen::Matrix<double, 6, 6> hessian = Eigen::Matrix<double, 6, 6>::Zero();
    Eigen::Matrix<double, 6, 1> gradient = Eigen::Matrix<double, 6, 1>::Zero();
    double cost = 0;
    for (std::size_t i = 0; i < arrays.count; ++i) {
        const std::ptrdiff_t match = arrays.matches[i];
        if (match < 0) continue;
        const Fixed<3, 1> moved =
            rotation * Fixed<3, 1>(arrays.source_points + 3 * i) + translation;
        const Fixed<3, 1> residual = Fixed<3, 1>(arrays.target_points + 3 * match) - moved;
        const Fixed<3, 3> information =
            (Fixed<3, 3>(arrays.target_covariances + 9 * match) +
             rotation * Fixed<3, 3>(arrays.source_covariances + 9 * i) * rotation.transpose())
                .inverse();
        Fixed<3, 6> jacobian;
        jacobian << 0, -moved.z(), moved.y(), -1, 0, 0, moved.z(), 0, -moved.x(), 0, -1, 0,
            -moved.y(), moved.x(), 0, 0, 0, -1;
        const Fixed<6, 3> weighted = jacobian.transpose() * information;
        hessian += Fixed<6, 6>(weighted * jacobian).cast<double>();
        gradient += Fixed<6, 1>(weighted * residual).cast<double>();
        cost += residual.dot(information * residual);
    }
    Eigen::Map<Eigen::Matrix<double, 7, 7>>(sum) << hessian, gradient, gradient.transpose(), cost;
}

}  // namespace sprat::bench
