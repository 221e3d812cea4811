// Compiled with -O3 -march=native.
#include "bench/eigen_peers.hpp"

#include <Eigen/Dense>

namespace sprat::bench {
namespace {

/// N may be `Eigen::Dynamic`.
template <class Scalar, int N>
struct Loops {
    using Square = Eigen::Matrix<Scalar, N, N>;
    using Column = Eigen::Matrix<typename Square::RealScalar, N, 1>;
    static constexpr bool has_closed_form = N == 2 || N == 3;
    int size = N;

    template <class Item = Square>
    Eigen::Map<Item> at(void* items, std::size_t i) const {
        const int rows = N == Eigen::Dynamic ? size : N;
        const int cols = Item::ColsAtCompileTime == 1 ? 1 : rows;
        return {static_cast<typename Item::Scalar*>(items) + i * rows * cols, rows, cols};
    }

    void invert(void* const* operands, std::size_t count) const {
        Eigen::PartialPivLU<Square> lu(size);
        for (std::size_t i = 0; i < count; ++i) {
            if constexpr (has_closed_form) {
                at(operands[1], i) = at(operands[0], i).inverse();
            } else {
                at(operands[1], i) = lu.compute(at(operands[0], i)).inverse();
            }
        }
    }

    void invert_multiply(void* const* operands, std::size_t count) const {
        Eigen::PartialPivLU<Square> lu(size);
        for (std::size_t i = 0; i < count; ++i) {
            if constexpr (has_closed_form) {
                at(operands[2], i).noalias() = at(operands[0], i).inverse() * at(operands[1], i);
            } else {
                at(operands[2], i) = lu.compute(at(operands[0], i)).solve(at(operands[1], i));
            }
        }
    }

    void eigh(void* const* operands, std::size_t count) const {
        Eigen::SelfAdjointEigenSolver<Square> solver(size);
        for (std::size_t i = 0; i < count; ++i) {
            if constexpr (has_closed_form && std::is_floating_point_v<Scalar>) {
                solver.computeDirect(at(operands[0], i));
            } else {
                solver.compute(at(operands[0], i));
            }
            at<Column>(operands[1], i) = solver.eigenvalues();
            at(operands[2], i) = solver.eigenvectors();
        }
    }

    void cholesky(void* const* operands, std::size_t count) const {
        Eigen::LLT<Square> llt(size);
        for (std::size_t i = 0; i < count; ++i)
            at(operands[1], i) = llt.compute(at(operands[0], i)).matrixL();
    }

    void svd(void* const* operands, std::size_t count) const {
        Eigen::JacobiSVD<Square, Eigen::NoQRPreconditioner> solver;
        for (std::size_t i = 0; i < count; ++i) {
            solver.compute(at(operands[0], i), Eigen::ComputeFullU | Eigen::ComputeFullV);
            at(operands[1], i) = solver.matrixU();
            at<Column>(operands[2], i) = solver.singularValues();
            at(operands[3], i) = solver.matrixV();
        }
    }

    template <class Loop>
    CpuPeer peer(const char* name, Loop loop) const {
        return {name, [*this, loop](void* const* operands, std::size_t count) {
                    (this->*loop)(operands, count);
                }};
    }

    CpuPeer choose(std::string_view operation) const {
        if (operation == "cholesky") return peer("Eigen LLT", &Loops::cholesky);
        if (operation == "svd") return peer("Eigen JacobiSVD", &Loops::svd);
        if (operation == "eigh") {
            return peer(has_closed_form ? "Eigen computeDirect" : "Eigen SelfAdjointEigenSolver",
                        &Loops::eigh);
        }
        if (operation == "invert") {
            return peer(has_closed_form ? "Eigen inverse()" : "Eigen partialPivLu().inverse()",
                        &Loops::invert);
        }
        return peer(has_closed_form ? "Eigen inverse() * B" : "Eigen partialPivLu().solve()",
                    &Loops::invert_multiply);
    }
};

template <int N>
void eig(void* const* operands, std::size_t count) {
    const Loops<float, N> loops;
    Eigen::EigenSolver<Eigen::Matrix<float, N, N>> solver;
    for (std::size_t i = 0; i < count; ++i) {
        solver.compute(loops.at(operands[0], i));
        loops.template at<Eigen::Matrix<std::complex<float>, N, 1>>(operands[1], i) =
            solver.eigenvalues();
        loops.template at<Eigen::Matrix<std::complex<float>, N, N>>(operands[2], i) =
            solver.eigenvectors();
    }
}

template <class Scalar>
CpuPeer peer_of_size(std::string_view operation, int size) {
    switch (size) {
        case 2: return Loops<Scalar, 2>().choose(operation);
        case 3: return Loops<Scalar, 3>().choose(operation);
        case 4: return Loops<Scalar, 4>().choose(operation);
        case 6: return Loops<Scalar, 6>().choose(operation);
        case 7: return Loops<Scalar, 7>().choose(operation);
        default: return Loops<Scalar, Eigen::Dynamic>{size}.choose(operation);
    }
}

}  // namespace

CpuPeer eigen_peer(std::string_view operation, ScalarType scalar, int size) {
    if (operation == "eig") return {"Eigen EigenSolver", size == 3 ? eig<3> : eig<4>};
    if (is_complex(scalar)) {
        using Own = Loops<std::complex<float>, 3>;
        return Own().peer("Eigen SelfAdjointEigenSolver", &Own::eigh);
    }
    if (scalar == ScalarType::float64) return peer_of_size<double>(operation, size);
    return size == 16 ? Loops<float, 16>().choose(operation) : peer_of_size<float>(operation, size);
}

}  // namespace sprat::bench
