// Compiled with -O3 -march=native.
#include "bench/eigen_peers.hpp"

#include <Eigen/Dense>

namespace sprat::bench {
namespace {

template <class Scalar, int N>
struct Loops {
    using Square = Eigen::Matrix<Scalar, N, N, Eigen::DontAlign>;
    using Column = Eigen::Matrix<typename Square::RealScalar, N, 1, Eigen::DontAlign>;

    static void invert(void* const* operands, std::size_t count) {
        const auto* const a = static_cast<const Square*>(operands[0]);
        auto* const x = static_cast<Square*>(operands[1]);
        for (std::size_t i = 0; i < count; ++i) {
            if constexpr (N <= 3) {
                x[i] = a[i].inverse();
            } else {
                x[i] = a[i].partialPivLu().inverse();
            }
        }
    }

    static void invert_multiply(void* const* operands, std::size_t count) {
        const auto* const a = static_cast<const Square*>(operands[0]);
        const auto* const b = static_cast<const Square*>(operands[1]);
        auto* const x = static_cast<Square*>(operands[2]);
        for (std::size_t i = 0; i < count; ++i) {
            if constexpr (N <= 3) {
                x[i].noalias() = a[i].inverse() * b[i];
            } else {
                x[i] = a[i].partialPivLu().solve(b[i]);
            }
        }
    }

    static void eigh(void* const* operands, std::size_t count) {
        const auto* const a = static_cast<const Square*>(operands[0]);
        auto* const values = static_cast<Column*>(operands[1]);
        auto* const vectors = static_cast<Square*>(operands[2]);
        Eigen::SelfAdjointEigenSolver<Eigen::Matrix<Scalar, N, N>> solver;
        for (std::size_t i = 0; i < count; ++i) {
            if constexpr (N <= 3 && std::is_floating_point_v<Scalar>) {
                solver.computeDirect(a[i]);
            } else {
                solver.compute(a[i]);
            }
            values[i] = solver.eigenvalues();
            vectors[i] = solver.eigenvectors();
        }
    }

    static void cholesky(void* const* operands, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            static_cast<Square*>(operands[1])[i] =
                static_cast<const Square*>(operands[0])[i].llt().matrixL();
        }
    }

    static EigenPeer peer(std::string_view operation) {
        if (operation == "cholesky") return {"Eigen LLT", cholesky};
        if (operation == "eigh") {
            return {N <= 3 ? "Eigen computeDirect" : "Eigen SelfAdjointEigenSolver", eigh};
        }
        if (operation == "invert") {
            return {N <= 3 ? "Eigen inverse()" : "Eigen partialPivLu().inverse()", invert};
        }
        return {N <= 3 ? "Eigen inverse() * B" : "Eigen partialPivLu().solve()", invert_multiply};
    }
};

void svd_3x3(void* const* operands, std::size_t count) {
    using Own = Loops<float, 3>;
    Eigen::JacobiSVD<Eigen::Matrix3f> solver;
    for (std::size_t i = 0; i < count; ++i) {
        solver.compute(static_cast<const Own::Square*>(operands[0])[i],
                       Eigen::ComputeFullU | Eigen::ComputeFullV);
        static_cast<Own::Square*>(operands[1])[i] = solver.matrixU();
        static_cast<Own::Column*>(operands[2])[i] = solver.singularValues();
        static_cast<Own::Square*>(operands[3])[i] = solver.matrixV();
    }
}

template <int N>
void eig(void* const* operands, std::size_t count) {
    using Values = Eigen::Matrix<std::complex<float>, N, 1, Eigen::DontAlign>;
    using Vectors = Eigen::Matrix<std::complex<float>, N, N, Eigen::DontAlign>;
    Eigen::EigenSolver<Eigen::Matrix<float, N, N>> solver;
    for (std::size_t i = 0; i < count; ++i) {
        solver.compute(static_cast<const typename Loops<float, N>::Square*>(operands[0])[i]);
        static_cast<Values*>(operands[1])[i] = solver.eigenvalues();
        static_cast<Vectors*>(operands[2])[i] = solver.eigenvectors();
    }
}

template <class Scalar>
EigenPeer peer_of_size(std::string_view operation, int size) {
    switch (size) {
        case 2: return Loops<Scalar, 2>::peer(operation);
        case 3: return Loops<Scalar, 3>::peer(operation);
        case 4: return Loops<Scalar, 4>::peer(operation);
        case 6: return Loops<Scalar, 6>::peer(operation);
        default: return Loops<Scalar, 7>::peer(operation);
    }
}

}  // namespace

EigenPeer eigen_peer(std::string_view operation, ScalarType scalar, int size) {
    if (operation == "eig") return {"Eigen EigenSolver", size == 3 ? eig<3> : eig<4>};
    if (operation == "svd") return {"Eigen JacobiSVD", svd_3x3};
    if (is_complex(scalar))
        return {"Eigen SelfAdjointEigenSolver", Loops<std::complex<float>, 3>::eigh};
    return scalar == ScalarType::float32 ? peer_of_size<float>(operation, size)
                                         : peer_of_size<double>(operation, size);
}

}  // namespace sprat::bench
