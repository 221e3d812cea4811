// Compiled with -O3 -march=native.
#include "bench/robotics_peers.hpp"

#include <Eigen/Dense>

namespace sprat::bench {
namespace {

template <int Rows, int Cols>
using Fixed = Eigen::Matrix<float, Rows, Cols>;
template <int Rows, int Cols>
using RowMajor = Eigen::Matrix<float, Rows, Cols, Eigen::RowMajor>;

}  // namespace

void eigen_kalman_update(void* const* operands, std::size_t count) {
    const auto at = [&](int operand, std::size_t offset) {
        return static_cast<float*>(operands[operand]) + offset;
    };
    for (std::size_t i = 0; i < count; ++i) {
        Eigen::Map<Fixed<6, 1>> x(at(0, 6 * i));
        Eigen::Map<Fixed<6, 6>> p(at(1, 36 * i));
        const Fixed<3, 6> h = Eigen::Map<RowMajor<3, 6>>(at(3, 18 * i));
        const Eigen::Map<Fixed<3, 3>> r(at(4, 9 * i));
        const Fixed<6, 3> pht = p * h.transpose();
        const Fixed<6, 3> gain = pht * (h * pht + r).inverse();
        const Fixed<6, 6> kept = Fixed<6, 6>::Identity() - gain * h;
        x += gain * (Eigen::Map<Fixed<3, 1>>(at(2, 3 * i)) - h * x);
        p = kept * p * kept.transpose() + gain * r * gain.transpose();
    }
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
