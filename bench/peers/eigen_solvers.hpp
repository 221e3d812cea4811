#pragma once

#include <Eigen/Dense>

namespace sprat::bench {

/// N may be `Eigen::Dynamic`.
template <class TheScalar, int N>
struct Shapes {
    using Scalar = TheScalar;
    using Real = typename Eigen::NumTraits<Scalar>::Real;
    using Square = Eigen::Matrix<Scalar, N, N>;
    using Column = Eigen::Matrix<Scalar, N, 1>;
    using Values = Eigen::Matrix<Real, N, 1>;
    using Number = Eigen::Matrix<Scalar, 1, 1>;
    using RealNumber = Eigen::Matrix<Real, 1, 1>;
    using ComplexSquare = Eigen::Matrix<std::complex<Real>, N, N>;
    using ComplexColumn = Eigen::Matrix<std::complex<Real>, N, 1>;
    using SquareMap = Eigen::Map<Square>;
    using ValuesMap = Eigen::Map<Values>;
};

/// Eigen's stable decompositions, which keep their memory between calls.
template <class Scalar, int N>
class EigenSolvers : public Shapes<Scalar, N> {
public:
    using typename Shapes<Scalar, N>::Square;
    using typename Shapes<Scalar, N>::SquareMap;
    using typename Shapes<Scalar, N>::ValuesMap;
    static constexpr const char* name = "Eigen";
    static constexpr bool has_eig = N != Eigen::Dynamic;

    explicit EigenSolvers(int size) : lu_(size), llt_(size), eigh_(size) {}

    void invert(SquareMap a, SquareMap x) { x = lu_.compute(a).inverse(); }
    void solve(SquareMap a, SquareMap b, SquareMap x) { x = lu_.compute(a).solve(b); }
    void cholesky(SquareMap a, SquareMap l) { l = llt_.compute(a).matrixL(); }

    /// The packed factors, and the determinant of the permutation.
    std::pair<const Square&, int> factor(SquareMap a) {
        return {lu_.compute(a).matrixLU(), lu_.permutationP().determinant()};
    }

    void eigh(SquareMap a, ValuesMap values, SquareMap vectors) {
        values = eigh_.compute(a).eigenvalues();
        vectors = eigh_.eigenvectors();
    }
    void eigvalsh(SquareMap a, ValuesMap values) {
        values = eigh_.compute(a, Eigen::EigenvaluesOnly).eigenvalues();
    }

    void svd(SquareMap a, SquareMap u, ValuesMap values, SquareMap vh) {
        values = svd_.compute(a, Eigen::ComputeFullU | Eigen::ComputeFullV).singularValues();
        u = svd_.matrixU();
        vh = svd_.matrixV().adjoint();
    }
    void svdvals(SquareMap a, ValuesMap values) { values = svd_.compute(a, 0).singularValues(); }

    template <class Values, class Vectors>
    static void eig(SquareMap a, Values values, Vectors vectors) {
        using Solver =
            std::conditional_t<std::is_floating_point_v<Scalar>, Eigen::EigenSolver<Square>,
                               Eigen::ComplexEigenSolver<Square>>;
        const Solver solver(a);
        values = solver.eigenvalues();
        vectors = solver.eigenvectors();
    }

private:
    Eigen::PartialPivLU<Square> lu_;
    Eigen::LLT<Square> llt_;
    Eigen::SelfAdjointEigenSolver<Square> eigh_;
    Eigen::JacobiSVD<Square, Eigen::NoQRPreconditioner> svd_;
};

/// Eigen's own route to a pseudo-inverse and a least-norm solution, which is quicker than its SVD.
template <class Scalar, int N>
class OrthogonalSolvers : public Shapes<Scalar, N> {
public:
    using typename Shapes<Scalar, N>::SquareMap;
    static constexpr const char* name = "Eigen's complete orthogonal decomposition";

    explicit OrthogonalSolvers(int size) : factors_(size, size) {}

    void invert(SquareMap a, SquareMap x) { x = factors_.compute(a).pseudoInverse(); }
    void solve(SquareMap a, SquareMap b, SquareMap x) { x = factors_.compute(a).solve(b); }

private:
    Eigen::CompleteOrthogonalDecomposition<typename Shapes<Scalar, N>::Square> factors_;
};

/// Cofactors up to 4×4, and Cardano's formula for real matrices up to 3×3. They check nothing.
template <class Scalar, int N>
struct ClosedForms : Shapes<Scalar, N> {
    using typename Shapes<Scalar, N>::SquareMap;
    static constexpr const char* name = "Eigen's closed form";
    static constexpr bool has_eigh = std::is_floating_point_v<Scalar> && N <= 3;

    explicit ClosedForms(int /*size*/) {}

    static void invert(SquareMap a, SquareMap x) { x = a.inverse(); }
    static void solve(SquareMap a, SquareMap b, SquareMap x) { x.noalias() = a.inverse() * b; }
    static void eigh(SquareMap a, typename Shapes<Scalar, N>::ValuesMap values, SquareMap vectors) {
        Eigen::SelfAdjointEigenSolver<typename Shapes<Scalar, N>::Square> solver;
        values = solver.computeDirect(a).eigenvalues();
        vectors = solver.eigenvectors();
    }
    static void eigvalsh(SquareMap a, typename Shapes<Scalar, N>::ValuesMap values) {
        Eigen::SelfAdjointEigenSolver<typename Shapes<Scalar, N>::Square> solver;
        values = solver.computeDirect(a, Eigen::EigenvaluesOnly).eigenvalues();
    }
};

}  // namespace sprat::bench
